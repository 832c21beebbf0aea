import Foundation

/// Reads OGC well-known binary (WKB), and PostGIS's extension of it (EWKB), without checking the coordinates.
package struct WellKnownBinary {
    fileprivate enum GeometryType: UInt32 {
        case point = 1
        case lineString, polygon, multiPoint, multiLineString, multiPolygon, collection
    }

    /// EWKB marks heights and measures in the top two bits of a type, and an SRID in the third.
    private static let sridFlag: UInt32 = 0x2000_0000

    package private(set) var points: [Coordinate] = []
    /// The lines and polygons as they are written, so a path may be empty or a ring open.
    package private(set) var shape = Geometry()
    /// Whether it is standard WKB of two-dimensional lines and polygons alone.
    fileprivate private(set) var isPlainShape = true
    private var rest: ArraySlice<UInt8>
    private var isLittleEndian = true

    /// Gives nil if the bytes are malformed. Heights and measures are dropped.
    package init?(_ bytes: [UInt8]) {
        rest = bytes[...]
        // A collection's members simply follow its header, so nesting needs no recursion.
        while !rest.isEmpty { guard readGeometry() else { return nil } }
    }

    private init(header bytes: [UInt8]) { rest = bytes[...] }

    /// The number of the coordinate system that EWKB names within its first nine bytes.
    package static func srid(of bytes: [UInt8]) -> Int? {
        var reader = WellKnownBinary(header: bytes)
        return reader.readHeader()?.srid.map(Int.init)
    }

    private mutating func readHeader() -> (type: GeometryType, dimensions: Int, srid: UInt32?)? {
        guard let order = rest.popFirst(), order <= 1 else { return nil }
        isLittleEndian = order == 1
        guard let code = readInteger(), let type = GeometryType(rawValue: code & (Self.sridFlag - 1)) else {
            return nil
        }
        if code != type.rawValue || type == .point || type == .multiPoint { isPlainShape = false }
        let dimensions = 2 + (code >> 30).nonzeroBitCount
        return code & Self.sridFlag == 0 ? (type, dimensions, nil) : readInteger().map { (type, dimensions, $0) }
    }

    private mutating func readGeometry() -> Bool {
        guard let (type, dimensions, _) = readHeader(), let count = type == .point ? 1 : readInteger(),
            count <= rest.count
        else { return false }
        switch type {
        case .point, .lineString:
            guard let path = readPath(count: count, dimensions: dimensions) else { return false }
            if type == .point { points += path } else { shape.lines.append(path) }
        case .polygon where count > 0:
            var rings: [[Coordinate]] = []
            for _ in 0..<count {
                guard let ring = readPath(count: readInteger(), dimensions: dimensions) else { return false }
                rings.append(ring)
            }
            shape.polygons.append(rings)
        default: break
        }
        return true
    }

    private mutating func readPath(count: UInt32?, dimensions: Int) -> [Coordinate]? {
        let (size, isLittleEndian) = (8 * dimensions, isLittleEndian)
        guard let count = count.map(Int.init), count <= rest.count / size else { return nil }
        defer { rest = rest.dropFirst(count * size) }
        // A path may have millions of vertices, so each number is one load. The guard has checked the length.
        return rest.withUnsafeBytes { bytes in
            func number(at offset: Int) -> Double {
                let bits = bytes.loadUnaligned(fromByteOffset: offset, as: UInt64.self)
                return Double(bitPattern: isLittleEndian ? bits.littleEndian : bits.bigEndian)
            }
            return (0..<count).map { Coordinate(latitude: number(at: $0 * size + 8), longitude: number(at: $0 * size)) }
        }
    }

    private mutating func readInteger() -> UInt32? {
        guard rest.count >= 4 else { return nil }
        let bits = rest.withUnsafeBytes { $0.loadUnaligned(as: UInt32.self) }
        rest = rest.dropFirst(4)
        return isLittleEndian ? bits.littleEndian : bits.bigEndian
    }
}

// A shape's `geometry` column holds well-known binary, which GIS tools read and write.
extension Geometry {
    /// Reads two-dimensional lines and polygons. Gives nil for any other geometry, an impossible coordinate, a path
    /// that is too short or an open ring.
    init?(wellKnownBinary bytes: [UInt8]) {
        guard let parsed = WellKnownBinary(bytes), parsed.isPlainShape, case let shape = parsed.shape,
            shape != Geometry(), shape.lines.allSatisfy({ $0.count >= 2 }),
            shape.polygons.joined().allSatisfy({ $0.count >= 4 && $0.first == $0.last }),
            shape.paths.allSatisfy({ $0.allSatisfy(\.isValid) })
        else { return nil }
        self = shape
    }

    var wellKnownBinary: Data {
        var bytes: [UInt8] = []
        func put(_ number: some FixedWidthInteger) { withUnsafeBytes(of: number.littleEndian) { bytes += $0 } }
        func start(_ type: WellKnownBinary.GeometryType, count: Int) {
            bytes.append(1)
            put(type.rawValue)
            put(UInt32(count))
        }
        func put(_ path: [Coordinate]) {
            for vertex in path {
                put(vertex.longitude.bitPattern)
                put(vertex.latitude.bitPattern)
            }
        }
        if case let parts = lines.count + polygons.count, parts != 1 {
            start(polygons.isEmpty ? .multiLineString : lines.isEmpty ? .multiPolygon : .collection, count: parts)
        }
        for line in lines {
            start(.lineString, count: line.count)
            put(line)
        }
        for rings in polygons {
            start(.polygon, count: rings.count)
            for ring in rings {
                put(UInt32(ring.count))
                put(ring)
            }
        }
        return Data(bytes)
    }
}
