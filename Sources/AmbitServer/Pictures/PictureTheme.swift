import AmbitExplorer
import AmbitStore
import AmbitTiles
import Foundation

/// The page's light appearance, for what is not data.
enum PictureTheme {
    static let (sea, land, border) = (colour(0xd5e3ee), colour(0xf6f5f0), colour(0xbcc3c9))
    static let (paper, text, quiet) = (colour(0xffffff), colour(0x1b222c), colour(0x5b6573))
    static let (track, accent) = (colour(0xd6452c), colour(0x1a63d4))
    /// The explorer's colours, by their numbers.
    static let colours = Colour.all(isDark: false)

    /// The radius of a dot that is sized by a number.
    static func radius(ofSize size: Int) -> Double { 1.5 + 0.65 * Double(size) }

    static func stroke(of kind: TrackLine.Kind, width: Double) -> Canvas.Stroke {
        kind == .gap
            ? Canvas.Stroke(colour: track, width: 0.6 * width, dashes: [4, 3 + 1.5 * width])
            : Canvas.Stroke(colour: track, width: width)
    }

    private static func colour(_ hex: Int) -> TileColor {
        TileColor(red: UInt8(hex >> 16), green: UInt8(hex >> 8 & 0xff), blue: UInt8(hex & 0xff))
    }
}

extension TileColor {
    func opacity(_ share: Double) -> TileColor {
        TileColor(red: red, green: green, blue: blue, alpha: UInt8(255 * share))
    }
}

extension ShownValue {
    /// As a picture spells it, which knows no reader's locale. A time without an offset of its own is shown in `zone`.
    func text(in zone: TimeZone) -> String {
        switch self {
        case .text(let pieces): return pieces.map(\.text).joined()
        case .truth(let value): return value ? "Yes" : "No"
        case .number(let value):
            // A year has no comma.
            return (10_000..<1e15).contains(abs(value)) && value == value.rounded() ? Int(value).grouped : value.asText
        case .time(let seconds, let isBareDay, let offset):
            let offset = offset ?? (isBareDay ? 0 : zone.secondsFromGMT(for: Date(timeIntervalSince1970: seconds)))
            let clock = Timestamp(seconds: seconds, utcOffset: offset).iso.prefix(isBareDay ? 10 : 16)
            return clock.replacing("T", with: " ").replacing(" 00:00", with: "").description
        }
    }
}
