/** The checkout service: orders, which calls payments. */
package dev.curfew.shop;
