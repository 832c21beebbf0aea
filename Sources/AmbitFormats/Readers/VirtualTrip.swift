import AmbitStore

/// Recognises a trip that was made indoors or in a game. Its fixes are kept, but flagged, since nobody went there.
enum VirtualTrip {
    /// Programs that record nothing else.
    private static let trainers = ["zwift", "rouvy", "mywhoosh", "trainerroad", "bkool", "kinomap", "fulgaz"]
    /// Words of Strava's and Garmin's types of activity, as in `VirtualRide` and `treadmill_running`.
    private static let typeWords = [
        "virtual", "indoor", "treadmill", "elliptical", "fitness_equipment", "lap_swimming",
    ]

    /// Whether the program that recorded a file is an indoor trainer.
    static func isTrainer(_ creator: ArraySlice<UInt8>) -> Bool { mentions(trainers, in: creator) }

    static func isType(_ type: ArraySlice<UInt8>) -> Bool { mentions(typeWords + trainers, in: type) }

    /// Whether a title is one that a trainer gave, as in "Zwift - Watopia". Other words do not count: a "virtual race"
    /// is run outdoors.
    static func isTitle(_ title: ArraySlice<UInt8>) -> Bool {
        let start = String(decoding: title.prefix(20), as: UTF8.self).lowercased()
        return trainers.contains { start.hasPrefix($0 + " - ") }
    }

    private static func mentions(_ words: [String], in text: ArraySlice<UInt8>) -> Bool {
        let text = String(decoding: text.prefix(200), as: UTF8.self).lowercased()
        return words.contains { text.contains($0) }
    }
}
