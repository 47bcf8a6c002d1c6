/** Items and orders. It reaches payments only over HTTP. */
package dev.curfew.shop.orders;
