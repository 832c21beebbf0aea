import Foundation

/// A colour in sRGB.
public struct TileColor: Hashable, Sendable {
    /// Its red.
    public var red: UInt8
    /// Its green.
    public var green: UInt8
    /// Its blue.
    public var blue: UInt8
    /// Its opacity, where 255 hides what lies beneath.
    public var alpha: UInt8

    /// Creates a colour.
    public init(red: UInt8, green: UInt8, blue: UInt8, alpha: UInt8 = 255) {
        (self.red, self.green, self.blue, self.alpha) = (red, green, blue, alpha)
    }

    /// Creates the colour that a density tile gives a count, as for a legend. No records are transparent.
    ///
    /// It runs from dark violet for 1 to light yellow for `maximum` or more. Each doubling of the count adds the same
    /// perceived lightness, so the order can be read without telling hues apart.
    public init(count: Int, maximum: Int) {
        guard count > 0 else {
            self.init(red: 0, green: 0, blue: 0, alpha: 0)
            return
        }
        self.init(onRampAt: count >= maximum ? 1 : log(Double(count)) / log(Double(maximum)))
    }

    /// The colour at a share of the way from dark violet to light yellow, which must be from 0 to 1.
    package init(onRampAt share: Double) { self = Self.ramp[Int((share * Double(Self.ramp.count - 1)).rounded())] }

    /// The four bytes as they lie in a tile.
    var word: UInt32 { (UInt32(red) | UInt32(green) << 8 | UInt32(blue) << 16 | UInt32(alpha) << 24).littleEndian }

    /// A spiral through Oklab, in which lightness and hue change at a constant rate. Blue and green have little room for
    /// chroma in sRGB, so that rises only towards yellow.
    private static let ramp = (0..<256).map { step in
        let share = Double(step) / 255
        return TileColor(
            lightness: 0.32 + 0.6 * share, chroma: 0.1 + 0.08 * pow(share, 4), degreesOfHue: 310 - 205 * share)
    }

    /// Converts from Oklab's polar form, by the matrices that define that colour space.
    private init(lightness: Double, chroma: Double, degreesOfHue: Double) {
        let (a, b) = (chroma * cos(degreesOfHue * .pi / 180), chroma * sin(degreesOfHue * .pi / 180))
        let roots = lightness + a * SIMD3(0.396338, -0.105561, -0.089484) + b * SIMD3(0.215804, -0.063854, -1.291486)
        func channel(_ weights: SIMD3<Double>) -> UInt8 {
            let linear = max(0, min(1, (weights * roots * roots * roots).sum()))
            return UInt8(
                (255 * (linear <= 0.0031308 ? 12.92 * linear : 1.055 * pow(linear, 1 / 2.4) - 0.055)).rounded())
        }
        self.init(
            red: channel([4.076742, -3.307712, 0.230970]), green: channel([-1.268438, 2.609757, -0.341319]),
            blue: channel([-0.004196, -0.703419, 1.707615]))
    }
}
