import AmbitFormats
import AmbitStore
import Foundation

/// All that is known of the selected record.
package struct RecordDetails: Sendable, Encodable {
    package struct Fact: Hashable, Sendable, Encodable {
        package let label: String
        package let value: ShownValue
    }

    package struct Picture: Hashable, Sendable, Encodable {
        package let host: String
        /// Nil until the user has allowed its host, so that no view can load it by mistake.
        package let url: String?
    }

    package struct Attachment: Hashable, Sendable, Encodable {
        package let id: Int
        package let name: String
        package let isPicture: Bool
    }

    package let id: RecordID
    /// Nil if the record has been deleted.
    package private(set) var row: ListRow?
    package private(set) var layer: String?
    package private(set) var subtitle: String?
    package private(set) var description: ShownValue?
    package private(set) var facts: [Fact] = []
    package private(set) var picture: Picture?
    package private(set) var attachments: [Attachment] = []
    package private(set) var isShape = false
    /// Whether it has polygons, which can be the filter's area.
    package private(set) var isArea = false
    package private(set) var nearby: [ListRow] = []
    /// A pin always can be. Any other place only while it is being edited, so that a pan cannot move it by accident.
    package private(set) var canBeDragged = false

    init(of id: RecordID, in resolved: ResolvedState, palette: Palette) throws {
        self.id = id
        guard let record = try resolved.snapshot.record(id), let layer = resolved.layer(of: id) else { return }
        (row, self.layer) = (try ListRow(record, in: resolved, palette: palette), layer.name)
        subtitle = record.text(playing: .subtitle, in: layer).flatMap {
            record.name == nil || record.name == $0 ? nil : $0
        }
        attachments = try resolved.snapshot.attachments(of: id).map {
            Attachment(id: $0.id, name: $0.name, isPicture: $0.mediaType.hasPrefix("image/"))
        }
        isShape = layer.kind == .shapes
        isArea =
            try isShape
            && resolved.cache.value(for: ["is area", id.description], in: resolved.snapshot) {
                try resolved.snapshot.geometry(of: id)?.polygons.isEmpty == false
            }
        if layer.kind == .track { subtitle = try Self.flagReason(of: record, in: resolved) }
        description = record.text(playing: .description, in: layer).flatMap { ShownValue(.text($0)) }
        canBeDragged = layer.kind != .shapes && (layer.name == resolved.pinLayer?.name || resolved.state.form?.id == id)
        if let url = record.text(playing: .picture, in: layer).flatMap({ PictureAddress.find(in: $0, isDeclared: true) }
        ),
            let host = WebLink.host(of: url)
        {
            picture = Picture(host: host, url: resolved.settings.pictureHosts.contains(host) ? url : nil)
        }
        let shownAbove = [
            layer.roles[.name], layer.roles[.subtitle], layer.roles[.description],
            picture == nil ? nil : layer.roles[.picture],
        ]
        facts = try layer.fieldsByImportance.filter {
            !shownAbove.contains($0.name) && ($0.isFromSource || !["name", "description"].contains($0.column))
        }
        .compactMap { field in
            try resolved.shown(record.value(of: field), of: field, in: record, isLabel: layer.isIdentifier(field)).map {
                Fact(label: field.label, value: $0)
            }
        }

        guard let place = record.coordinate, case let others = resolved.visibleLayers.filter({ $0.kind == .places }),
            !others.isEmpty
        else { return }
        var query = Query(layers: others.map(\.name))
        query.limit = 6
        nearby = try resolved.plan.nearest(to: place, query).filter { $0.record.id != id }.prefix(5).map {
            try ListRow($0.record, in: resolved, palette: palette)
        }
    }

    /// Why a fix is flagged, if it is.
    private static func flagReason(of fix: Record, in resolved: ResolvedState) throws -> String? {
        var query = Query(
            viewport: fix.coordinate.map { Viewport(center: $0, zoom: 22, width: 8, height: 8) }, layers: [fix.layer])
        (query.from, query.to) = (fix.time, fix.time.map { $0 + 0.001 })
        return try resolved.plan.flaggedFixes(in: resolved.plan.select(query), limit: 5000).shown.first {
            $0.id == fix.id
        }
        .map {
            switch $0.reason {
            case .marked: "Flagged: it was marked as bad, virtual or indoors"
            case .zeroPosition: "Flagged: its position is 0, 0"
            case .wrongTime: "Flagged: its time cannot be right"
            case .poorAccuracy: "Flagged: its accuracy is poor"
            case .spike: "Flagged: it jumps away from its track"
            default: "Flagged"
            }
        }
    }
}
