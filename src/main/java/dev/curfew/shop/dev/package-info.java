/** Sample data for dev mode; left out of the packaged jar. */
package dev.curfew.shop.dev;
