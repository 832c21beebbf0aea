// An app that imports AmbitMap can also write queries.
@_exported import AmbitQuery
