import AmbitIndex

/// A corner of the way that a line took while it moved. Straight lines between them stay within a few metres of the
/// smoothed fixes, however many of those there were.
package struct PathVertex: PlainData {
    package let time: Double
    package let point: GridPoint
}
