import Foundation

// A shape's `geometry` column holds OGC well-known binary, which GIS tools read and write.
extension Geometry {
    private enum Tag: UInt32 {
        case line = 2
        case polygon = 3
        case lines = 5
        case polygons = 6
        case collection = 7
    }

    var wellKnownBinary: Data {
        var bytes: [UInt8] = []
        func put(_ word: UInt64, size: Int) {
            for shift in 0..<size { bytes.append(UInt8(truncatingIfNeeded: word >> (8 * shift))) }
        }
        func start(_ tag: Tag, count: Int) {
            bytes.append(1)
            put(UInt64(tag.rawValue), size: 4)
            put(UInt64(count), size: 4)
        }
        func put(_ path: [Coordinate]) {
            for vertex in path {
                put(vertex.longitude.bitPattern, size: 8)
                put(vertex.latitude.bitPattern, size: 8)
            }
        }
        if case let parts = lines.count + polygons.count, parts != 1 {
            start(polygons.isEmpty ? .lines : lines.isEmpty ? .polygons : .collection, count: parts)
        }
        for line in lines {
            start(.line, count: line.count)
            put(line)
        }
        for rings in polygons {
            start(.polygon, count: rings.count)
            for ring in rings {
                put(UInt64(ring.count), size: 4)
                put(ring)
            }
        }
        return Data(bytes)
    }

    /// Reads two-dimensional lines and polygons, or gives nil for anything else or an impossible coordinate.
    init?(wellKnownBinary bytes: [UInt8]) {
        self.init()
        var rest = bytes[...]
        var isLittleEndian = true
        func word(size: Int) -> UInt64? {
            guard rest.count >= size else { return nil }
            var value: UInt64 = 0
            for index in 0..<size {
                value = value << 8 | UInt64(rest[rest.startIndex + (isLittleEndian ? size - 1 - index : index)])
            }
            rest.removeFirst(size)
            return value
        }
        func path(count: UInt64?, atLeast least: Int) -> [Coordinate]? {
            guard let count, count >= least, count <= rest.count / 16 else { return nil }
            let vertices = (0..<count).map { _ in
                let longitude = Double(bitPattern: word(size: 8) ?? 0)
                return Coordinate(latitude: Double(bitPattern: word(size: 8) ?? 0), longitude: longitude)
            }
            return vertices.allSatisfy(\.isValid) ? vertices : nil
        }
        // Collections only announce their members, so nesting needs no recursion.
        while let order = rest.popFirst() {
            isLittleEndian = order == 1
            guard let tag = word(size: 4).flatMap({ Tag(rawValue: UInt32($0)) }), let count = word(size: 4) else {
                return nil
            }
            if tag == .line {
                guard let line = path(count: count, atLeast: 2) else { return nil }
                lines.append(line)
            } else if tag == .polygon, count > 0 {
                var rings: [[Coordinate]] = []
                for _ in 0..<count {
                    guard let ring = path(count: word(size: 4), atLeast: 4), ring.first == ring.last else { return nil }
                    rings.append(ring)
                }
                polygons.append(rings)
            }
        }
        if lines.isEmpty, polygons.isEmpty { return nil }
    }
}
