// An app that imports AmbitMap can also write queries, and ask for tiles.
@_exported import AmbitQuery
@_exported import AmbitTiles
