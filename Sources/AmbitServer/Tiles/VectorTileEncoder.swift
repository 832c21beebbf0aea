import AmbitIndex
import AmbitStore
import AmbitSupport

/// Writes a tile of one layer by version 2.1 of the Mapbox Vector Tile specification.
///
/// Its four messages need only two of the types of Protocol Buffers, so they are written without a library.
struct VectorTileEncoder {
    /// A position in the tile, from its north-west corner.
    typealias Point = SIMD2<Int>

    enum Shape {
        case point(Point)
        case lines([[Point]])
        /// Each is an outer ring followed by its holes, wound either way.
        case polygons([[[Point]]])
    }

    private enum Command: UInt64 {
        case moveTo = 1
        case lineTo = 2
        case closePath = 7

        func repeated(_ count: Int) -> UInt64 { rawValue | UInt64(count) << 3 }
    }

    /// The tile's width in steps.
    static let extent = 4096

    private let name: String
    private let keys: [String]
    private var features: [UInt8] = []
    /// The message of each distinct value, and their numbers by a hash of their bytes.
    private var (values, valueNumbers) = (StringBuffer(), IntegerTable(capacity: 256))
    // These are kept between features so that each needs no allocation.
    private var (feature, tags, geometry, message) = ([UInt8](), [UInt8](), [UInt8](), [UInt8]())

    init(layer name: String, keys: [String]) { (self.name, self.keys) = (name, keys) }

    /// The tile, which has no bytes if it has no features.
    var bytes: [UInt8] {
        guard !features.isEmpty else { return [] }
        var (layer, tile) = ([UInt8](), [UInt8]())
        layer.append(field: 15, number: 2)
        layer.append(field: 1, bytes: name.utf8)
        layer += features
        for key in keys { layer.append(field: 3, bytes: key.utf8) }
        for number in values.indices { values.withBytes(of: number) { layer.append(field: 4, bytes: $0) } }
        layer.append(field: 5, number: UInt64(Self.extent))
        tile.append(field: 3, bytes: layer)
        return tile
    }

    /// Adds a feature with a value for each of the first keys, unless nothing is left of its shape.
    mutating func add(_ shape: Shape, id: Int64?, values: [FieldValue]) {
        guard let type = encode(shape) else { return }
        tags.removeAll(keepingCapacity: true)
        for key in values.indices {
            guard let number = number(of: values[key]) else { continue }
            tags.append(varint: UInt64(key))
            tags.append(varint: UInt64(number))
        }
        feature.removeAll(keepingCapacity: true)
        if let id, id >= 0 { feature.append(field: 1, number: UInt64(id)) }
        if !tags.isEmpty { feature.append(field: 2, bytes: tags) }
        feature.append(field: 3, number: type)
        feature.append(field: 4, bytes: geometry)
        features.append(field: 2, bytes: feature)
    }

    /// A value's place in the layer's table, to which it is added if it is new. A tile has no null.
    private mutating func number(of value: FieldValue) -> Int? {
        message.removeAll(keepingCapacity: true)
        switch value {
        case .null: return nil
        case .boolean(let truth): message.append(field: 7, number: truth ? 1 : 0)
        case .integer(let integer): message.append(field: 6, number: Self.zigzag(Int(integer)))
        case .number(let number):
            message.append(3 << 3 | 1)
            for byte in 0..<8 { message.append(UInt8(truncatingIfNeeded: number.bitPattern >> (8 * byte))) }
        case .text, .time, .data: message.append(field: 1, bytes: value.asText.utf8)
        }
        // The table takes borrowed bytes, so that a value it has seen costs no copy.
        return message.withUnsafeBytes { values.index(adding: $0, known: &valueNumbers) }
    }

    /// Fills `geometry`, and returns the number of its type. Nil if it has collapsed to nothing.
    private mutating func encode(_ shape: Shape) -> UInt64? {
        geometry.removeAll(keepingCapacity: true)
        var cursor = Point.zero
        switch shape {
        case .point(let point):
            add(.moveTo, CollectionOfOne(point), from: &cursor)
            return 1
        case .lines(let lines):
            for line in lines.map(Self.withoutRepeats) where !line.isEmpty {
                // A line may not stand still, so one that is under a step long gets one.
                add(.moveTo, line.prefix(1), from: &cursor)
                add(.lineTo, line.count > 1 ? line.dropFirst() : [line[0] &+ Point(1, 0)], from: &cursor)
            }
            return geometry.isEmpty ? nil : 2
        case .polygons(let polygons):
            for rings in polygons {
                for (number, closed) in rings.map(Self.withoutRepeats).enumerated() {
                    let area = zip(closed, closed.dropFirst()).reduce(0) { $0 + $1.0.x * $1.1.y - $1.1.x * $1.0.y }
                    if area == 0, number == 0 { break }
                    if area == 0 { continue }
                    // Only its winding tells an outer ring from a hole.
                    let ring = (area > 0) == (number == 0) ? closed : closed.reversed()
                    add(.moveTo, ring.prefix(1), from: &cursor)
                    add(.lineTo, ring.dropFirst().dropLast(), from: &cursor)
                    geometry.append(varint: Command.closePath.repeated(1))
                }
            }
            return geometry.isEmpty ? nil : 3
        }
    }

    private mutating func add(_ command: Command, _ points: some Collection<Point>, from cursor: inout Point) {
        geometry.append(varint: command.repeated(points.count))
        for point in points {
            geometry.append(varint: Self.zigzag(point.x - cursor.x))
            geometry.append(varint: Self.zigzag(point.y - cursor.y))
            cursor = point
        }
    }

    private static func withoutRepeats(_ path: [Point]) -> [Point] {
        path.indices.filter { $0 == 0 || path[$0] != path[$0 - 1] }.map { path[$0] }
    }

    private static func zigzag(_ number: Int) -> UInt64 { UInt64(truncatingIfNeeded: number &<< 1 ^ number &>> 63) }
}

extension [UInt8] {
    fileprivate mutating func append(varint number: UInt64) {
        var rest = number
        while rest >= 0x80 {
            append(UInt8(truncatingIfNeeded: rest) | 0x80)
            rest >>= 7
        }
        append(UInt8(rest))
    }

    fileprivate mutating func append(field: UInt8, number: UInt64) {
        append(field << 3)
        append(varint: number)
    }

    fileprivate mutating func append(field: UInt8, bytes: some Collection<UInt8>) {
        append(field << 3 | 2)
        append(varint: UInt64(bytes.count))
        append(contentsOf: bytes)
    }
}
