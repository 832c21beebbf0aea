// Coordinates, bounds and viewports are part of the store's API.
@_exported import AmbitGeometry
