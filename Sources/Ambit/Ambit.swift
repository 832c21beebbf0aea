// The one import for an app without views. AmbitStore re-exports AmbitQuery.
@_exported import AmbitFormats
@_exported import AmbitHistory
@_exported import AmbitStore
