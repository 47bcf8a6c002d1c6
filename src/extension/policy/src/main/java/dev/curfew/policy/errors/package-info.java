/** Every error as problem+json, the framework's own included, and the OpenAPI document that says so. */
package dev.curfew.policy.errors;
