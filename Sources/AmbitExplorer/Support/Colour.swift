import AmbitTiles

/// The explorer's colours. A screen names each by its number, so that a view can follow the light or dark appearance.
package enum Colour {
    /// As many colours as people with any common colour blindness can tell apart. They are numbered from 0.
    package static let categoryCount = 7
    /// The colours of the other categories, of places that have no category, of pins, of flagged fixes and of shapes.
    package static let (other, plain, pin, flagged, shape) = (7, 8, 9, 10, 11)
    /// From little to much, in steps that look equal. Much has the most contrast with the map in either appearance.
    package static let ramp = 12..<31

    /// The categories are Okabe and Ito's, moved a little for a dark map. A middle grey would look like their pink.
    private static let light = [
        0x0072b2, 0xe69f00, 0x009e73, 0xcc79a7, 0x56b4e9, 0xd55e00, 0xd9cc26, 0xb4b8be, 0x41567a, 0xe0342b, 0x1b222c,
        0x7a3fc4,
    ]
    private static let dark = [
        0x2673d0, 0xe69f00, 0x00a577, 0xcc79a7, 0x96d4f7, 0xd55e00, 0xf0e442, 0x5c616a, 0xb4c6e6, 0xff5a4f, 0xffffff,
        0xc29bff,
    ]

    /// Every colour, by its number.
    package static func all(isDark: Bool) -> [TileColor] {
        let named = (isDark ? dark : light).map {
            TileColor(red: UInt8($0 >> 16), green: UInt8($0 >> 8 & 0xff), blue: UInt8($0 & 0xff))
        }
        // The end of the ramp that would vanish into the map is left out.
        return named
            + (0..<ramp.count).map { step in
                let share = 0.8 * Double(step) / Double(ramp.count - 1)
                return TileColor(onRampAt: isDark ? 0.2 + share : 0.8 - share)
            }
    }

    /// The colour at a share of the ramp, from 0 to 1.
    static func onRamp(at share: Double) -> Int { ramp.lowerBound + Int((share * Double(ramp.count - 1)).rounded()) }
}
