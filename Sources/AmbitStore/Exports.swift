// Queries, frames and coordinates are part of the store's API.
@_exported import AmbitQuery
