/** What a start needs to know about settings: which parts are on, and which names are misspelt. */
package dev.curfew.settings;
