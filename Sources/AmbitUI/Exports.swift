// An app that imports AmbitUI also has the map's views, the store and the importers.
@_exported import Ambit
@_exported import AmbitMap
