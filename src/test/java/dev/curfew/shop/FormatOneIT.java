package dev.curfew.shop;

/** What release 1.0.0 stored. */
class FormatOneIT extends StoredDataContract {
    FormatOneIT() {
        super(
                "format-1.sql",
                "4f1ab127-fdd4-4156-adca-ba52e5ea684c",
                "965f6a40-c056-44cf-9a7b-fbf328580bd6",
                "NTVmNmQ0OThsYW1w",
                "OTQxMDUxYTYxNzk4ODgxMjYyMDc0MjQ5IDdiNGJiM2VjLTVhNDEtNDBmZC1iMjM5LWQ0ZmY4NTI1YWViNg");
    }
}
