/** Budgets, and the scope that carries one to every query and call made under it. */
package dev.curfew.deadline;
