/** A request's way in and out: the gate, its body, its errors and its measurements. Nothing imports this. */
package dev.curfew.inbound;
