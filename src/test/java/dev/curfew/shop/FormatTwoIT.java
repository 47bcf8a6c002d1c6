package dev.curfew.shop;

/** What release 2.0.0 stored. */
class FormatTwoIT extends StoredDataContract {
    FormatTwoIT() {
        super(
                "format-2.sql",
                "0b022759-d598-414d-a4f8-487bad4a97be",
                "432ea3ce-2202-42dc-ad56-1602d5bbb9c8",
                "NTVmNmQ0OThsYW1w",
                "MGM2ZDlmMTYxNzk5MDgyNzA3NTAyNDk2IDZjNmQwN2QzLTNhY2QtNGE4Yy05YWZiLTA0YmEwNGNlY2YxNg");
    }
}
