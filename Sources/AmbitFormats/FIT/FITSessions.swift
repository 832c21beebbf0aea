/// Tells which of a FIT file's fixes were recorded indoors or in a game. A file has a session for each sport in it.
struct FITSessions {
    private static let (fileID, sport, session) = (0, 12, 18)
    private static let zwift = 260
    private static let fitnessEquipment = 4
    /// Treadmill, spin, indoor cycling and rowing, elliptical, stair climbing, lap swimming, indoor skiing, walking and
    /// running, virtual activity, indoor climbing, e-sport, and indoor wheelchairs and hand cycling.
    private static let indoorSubSports: Set = [1, 5, 6, 14, 15, 16, 17, 25, 27, 45, 58, 68, 77, 86, 87, 88]

    private var sessions: [(start: Int, isVirtual: Bool)] = []
    /// What the device said as it started, for a file that ends before its session was written.
    private var startedVirtual: Bool?
    private var isFromTrainer = false

    mutating func take(_ message: FITMessages.Message) {
        func isVirtual(sport: Int, subSport: Int) -> Bool {
            message[sport] == Self.fitnessEquipment || message[subSport].map(Self.indoorSubSports.contains) == true
        }
        switch message.kind {
        case Self.fileID: isFromTrainer = message[1] == Self.zwift
        case Self.sport: startedVirtual = startedVirtual ?? isVirtual(sport: 0, subSport: 1)
        case Self.session:
            let said = message[6] == nil && sessions.isEmpty && startedVirtual == true
            let isVirtual = said || isVirtual(sport: 5, subSport: 6)
            // Only changes are kept. Sessions are written in order of time.
            if sessions.last?.isVirtual != isVirtual { sessions.append((message[2] ?? 0, isVirtual)) }
        default: break
        }
    }

    /// `time` is as the file counts it.
    func isVirtual(at time: Int?) -> Bool {
        guard !isFromTrainer, !sessions.isEmpty else { return isFromTrainer || startedVirtual == true }
        var (low, high) = (0, sessions.count)
        while high - low > 1 {
            let middle = (low + high) / 2
            if sessions[middle].start <= time ?? 0 { low = middle } else { high = middle }
        }
        return sessions[low].isVirtual
    }
}
