import Foundation

extension Date {
    /// Midnight UTC is how a date without a time is kept. In another zone it would show as the wrong day.
    var isBareDay: Bool { timeIntervalSince1970.remainder(dividingBy: 86_400) == 0 }
}

extension ExplorerState {
    var zone: TimeZone { TimeZone(identifier: timeZone) ?? .gmt }
}
