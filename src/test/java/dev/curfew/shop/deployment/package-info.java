/** The packaged jar among real parts. {@code verify} leaves these out, and the profile {@code deployment} runs them. */
package dev.curfew.shop.deployment;
