import AmbitGeometry

/// A position in Web Mercator on a grid of 2³² steps, under a centimetre each. Whole numbers add up exactly.
struct GridPoint: BitwiseCopyable {
    var x: UInt32
    var y: UInt32

    static let steps = 0x1p32

    var coarse: UInt32 { x & 0xFFFF_0000 | y >> 16 }

    var mapPoint: MapPoint { MapPoint(x: (Double(x) + 0.5) / Self.steps, y: (Double(y) + 0.5) / Self.steps) }

    /// The place along the Z-order curve, on which every cell of every zoom is one unbroken run.
    var curveOrder: UInt64 { Self.spread(x) | Self.spread(y) << 1 }

    private static func spread(_ value: UInt32) -> UInt64 {
        var bits = UInt64(value)
        bits = (bits | bits << 16) & 0x0000_FFFF_0000_FFFF
        bits = (bits | bits << 8) & 0x00FF_00FF_00FF_00FF
        bits = (bits | bits << 4) & 0x0F0F_0F0F_0F0F_0F0F
        bits = (bits | bits << 2) & 0x3333_3333_3333_3333
        return (bits | bits << 1) & 0x5555_5555_5555_5555
    }
}

extension GridPoint {
    init(_ coordinate: Coordinate) {
        let point = MapPoint(coordinate)
        func step(_ unit: Double) -> UInt32 { UInt32(max(0, min(Self.steps - 1, unit * Self.steps))) }
        self.init(x: step(point.x), y: step(point.y))
    }
}
