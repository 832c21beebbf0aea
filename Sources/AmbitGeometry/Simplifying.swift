/// Drops the vertices that a line can do without and stay within `tolerance` of itself (Douglas and Peucker).
///
/// Both ends are always kept.
package func simplified(_ line: [MapPoint], tolerance: Double) -> [MapPoint] {
    guard line.count > 2 else { return line }
    var kept = [line[0]]
    var start = 0
    // The ends still to be reached, nearest last. Starting in stretches bounds the method's quadratic worst case.
    var ends = Array(stride(from: line.count - 1, to: 0, by: -4096))
    while let end = ends.last {
        var (farthest, distance) = (start, tolerance * tolerance)
        for index in start + 1..<end {
            let candidate = line[index].squaredDistance(toSegment: line[start], line[end])
            if candidate > distance { (farthest, distance) = (index, candidate) }
        }
        if farthest == start {
            kept.append(line[end])
            start = ends.removeLast()
        } else {
            ends.append(farthest)
        }
    }
    return kept
}
