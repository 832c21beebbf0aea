import Foundation

/// A number with a currency sign or a unit, such as `$1,250.00`, `12,5 kg` or `(€3)`.
struct Amount {
    /// The number's text, with its sign.
    let number: ArraySlice<UInt8>
    let unit: String

    private static let currencies: Set = [
        "USD", "EUR", "GBP", "CHF", "JPY", "CAD", "AUD", "NZD", "SEK", "NOK", "DKK", "PLN", "CZK", "INR", "CNY", "BRL",
        "kr", "kr.", "zł", "Kč", "Ft", "Fr.", "Rs", "Rs.", "円", "元",
    ]
    /// A list, because any letter after a number would take in house numbers and codes.
    private static let units: Set = [
        "%", "‰", "°", "°C", "°F", "mm", "cm", "m", "km", "in", "ft", "yd", "mi", "m2", "m²", "km2", "km²", "ha", "ac",
        "acres", "sq ft", "sqft", "ft²", "m3", "m³", "ml", "l", "gal", "mg", "g", "kg", "t", "lb", "lbs", "oz", "ms",
        "s", "sec", "min", "h", "hrs", "days", "years", "m/s", "km/h", "kph", "mph", "kn", "kt", "kW", "MW", "kWh",
        "MWh", "hPa", "kPa", "psi", "bar", "dB", "dBm", "Hz", "MHz", "bpm", "rpm", "ppm", "mg/l", "mg/L", "µg/m³",
        "meters", "metres", "feet", "miles",
    ]

    init?(_ written: ArraySlice<UInt8>) {
        guard written.count < 48, written.contains(where: \.isDigit) else { return nil }
        var text = String(utf8: written)[...]
        var isNegative = text.first == "(" && text.last == ")"
        if isNegative { text = text.dropFirst().dropLast() }
        if text.first == "-" || text.first == "−" { (isNegative, text) = (true, text.dropFirst()) }
        let before = text.prefix { !$0.isNumber && !"-−".contains($0) }
        let digits = text.dropFirst(before.count).prefix {
            $0.isASCII && $0.isNumber || $0.isWhitespace || ".,'’-−".contains($0)
        }
        let after = text.dropFirst(before.count + digits.count)
        guard before.isEmpty != after.isEmpty else { return nil }
        let unit = (before + after).trimmingCharacters(in: .whitespaces)
        let isCurrency = unit.count <= 3 && unit.last?.isCurrencySymbol == true || Self.currencies.contains(unit)
        guard isCurrency || before.isEmpty && Self.units.contains(unit) else { return nil }
        self.unit = unit
        number = Array(((isNegative ? "-" : "") + digits.trimmingCharacters(in: .whitespaces)).utf8)[...]
    }
}
