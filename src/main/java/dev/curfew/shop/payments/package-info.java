/** Accounts and charges. */
package dev.curfew.shop.payments;
