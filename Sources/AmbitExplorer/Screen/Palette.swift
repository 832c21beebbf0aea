import AmbitStore

/// Gives the lead layer's commonest categories their colours. It goes by the whole layer, so a pan never changes one.
struct Palette {
    /// As many colours as people with any common colour blindness can tell apart.
    static let size = 7
    /// The colours of the other categories, of places that have no category field, of pins, and of flagged fixes.
    static let (other, plain, pin, flagged) = (size, size + 1, size + 2, size + 3)

    private let colours: [FieldValue: Int]
    private let (lead, pins): (Layer?, Layer?)

    init(of scene: Scene) throws {
        let commonest = try scene.values(playing: .category).map(\.value).filter { $0 != .null }.prefix(Self.size)
        colours = Dictionary(uniqueKeysWithValues: zip(commonest, 0...))
        (lead, pins) = (scene.lead, scene.pinLayer)
    }

    func colour(of value: FieldValue) -> Int { colours[value] ?? Self.other }

    func colour(of id: RecordID, category: FieldValue?) -> Int {
        guard id.layer != pins?.number else { return Self.pin }
        return id.layer == lead?.number && !colours.isEmpty ? colour(of: category ?? .null) : Self.plain
    }

    func colour(of record: Record) -> Int {
        colour(of: record.id, category: lead?.field(playing: .category).map(record.value(of:)))
    }
}
