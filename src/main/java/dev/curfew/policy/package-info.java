/** How this service treats tokens, input, errors, its database and its traces. It knows nothing of the shop. */
package dev.curfew.policy;
