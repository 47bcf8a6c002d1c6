/** The sample checkout service. Delete it to build your own. */
package dev.curfew.shop;
