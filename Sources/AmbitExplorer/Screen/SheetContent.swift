import AmbitIndex
import AmbitStore
import AmbitSupport
import Foundation

/// What the sheets show beyond the rest of the screen.
package struct SheetContent: Sendable, Encodable {
    package struct Role: Hashable, Sendable, Encodable {
        package let role: FieldRole
        package let field: String?
        /// The fields that could play it.
        package let choices: [PanelContent.Field]
    }

    /// One thing that was imported, however many files and layers it made.
    package struct Source: Hashable, Sendable, Encodable {
        package let name: String
        package let format: String
        /// A layer that it feeds.
        package let layer: String
        /// Seconds since 1970.
        package let importedAt: Double
        package let canBeRefreshed: Bool
    }

    /// A field of text most of whose values are numbers.
    package struct NumericText: Hashable, Sendable, Encodable {
        package let name: String
        package let label: String
        /// A value that is not a number, if the sample has one.
        package let oddValue: String?
    }

    package struct SavedView: Hashable, Sendable, Encodable {
        package let name: String
        package let link: String
    }

    /// The active layer's style, and the fields that each of its parts can go by.
    package struct StyleChoices: Hashable, Sendable, Encodable {
        package let style: LayerStyle
        package let hasPlaces: Bool
        /// The label of the field that colours the layer unasked.
        package let category: String?
        package let fields: [PanelContent.Field]
        package let numbers: [PanelContent.Field]
        /// The values that have a colour.
        package let values: [PanelContent.Choice]
    }

    /// In alphabetical order.
    package let views: [SavedView]
    /// A link to this screen that keeps its styles, even if the layers get others.
    package let link: String
    /// Nil for a track or a table.
    package let styles: StyleChoices?
    /// The active layer's roles.
    package let roles: [Role]
    package let numericTexts: [NumericText]
    package private(set) var sources: [Source] = []
    /// Nil except in the sheet for importing and exporting.
    package let recovery: RecoveryContent?
    /// In that sheet, how many of the view's records an export leaves out, since they touch a private zone.
    package private(set) var privateCount = 0

    init(of resolved: ResolvedState) throws {
        recovery = resolved.state.sheet == .data ? try RecoveryContent(in: resolved.snapshot) : nil
        numericTexts = resolved.state.sheet == .settings ? try resolved.numericTexts() : []
        let all: [FieldRole] =
            resolved.activeLayer.map { $0.kind == .track ? [.category, .measure] : FieldRole.allCases } ?? []
        let measures = try resolved.measures()
        (views, link) = (resolved.savedViews, resolved.linkWithStyles)
        styles = try resolved.activeLayer.flatMap { layer in
            layer.kind == .track || layer.isTable
                ? nil
                : StyleChoices(
                    style: resolved.style(of: layer), hasPlaces: layer.kind == .places,
                    category: layer.field(playing: .category)?.label,
                    fields: resolved.sorts.map(PanelContent.Field.init), numbers: measures.map(PanelContent.Field.init),
                    values: try resolved.colouredValues(of: layer))
        }
        roles = all.map { role in
            let type = role.requiredType ?? .text
            let choices = (role == .measure ? measures : resolved.sorts).filter {
                $0.type == type || $0.type != .time && [.name, .area, .category].contains(role)
            }
            return Role(
                role: role, field: resolved.activeLayer?.roles[role], choices: choices.map(PanelContent.Field.init))
        }
        if resolved.state.sheet == .data, try !resolved.snapshot.privateZones().isEmpty {
            let query = try resolved.query()
            let all = try resolved.plan.rowCount(query)
            let exported = try resolved.plan.rowCount(resolved.snapshot.leavingOutPrivateZones(query))
            privateCount = try all.get() - exported.get()
        }
        for source in try resolved.snapshot.sources().uniqued(by: { $0.descriptor.origin ?? $0.descriptor.location }) {
            let place = source.descriptor.origin ?? source.descriptor.location
            sources.append(
                Source(
                    name: place.hasPrefix("/") ? URL(filePath: place).lastPathComponent : place,
                    format: source.descriptor.format,
                    layer: source.layer, importedAt: source.importedAt.timeIntervalSince1970,
                    canBeRefreshed: source.descriptor.origin != nil))
        }
    }
}

extension ResolvedState {
    fileprivate func colouredValues(of layer: Layer) throws -> [PanelContent.Choice] {
        guard case let classes = try classification(of: layer), case .values(let coloured) = classes.rule,
            let field = classes.field
        else { return [] }
        return try values(of: field, in: layer).compactMap { entry in
            coloured.first { $0.value == entry.value }.map {
                .init(value: entry.value.asText, count: entry.count, colour: $0.colour)
            }
        }
    }

    fileprivate var savedViews: [SheetContent.SavedView] {
        savedSettings.filter { $0.key.hasPrefix(ExplorerSettings.viewPrefix) }.map {
            SheetContent.SavedView(name: String($0.dropFirst(ExplorerSettings.viewPrefix.count)), link: $1)
        }.sorted { TextOrder.precedes($0.name, $1.name) }
    }

    var linkWithStyles: String {
        var state = state
        for layer in visibleLayers where layer.kind != .track && !layer.isTable {
            state.styles[layer.name] = style(of: layer)
        }
        return state.link
    }

    /// The active layer's fields that could be made numbers again, judged by its first records.
    fileprivate func numericTexts() throws -> [SheetContent.NumericText] {
        guard let active = activeLayer else { return [] }
        return try cache.value(for: ["numeric texts", active.name], in: snapshot) {
            var query = Query(layers: [active.name])
            query.limit = 1000
            let (sample, builtIn) = (try plan.rows(query), active.kind.builtInFields.map(\.name))
            return active.fields.filter {
                $0.type == .text && !builtIn.contains($0.column) && !active.keyFields.contains($0.name)
            }
            .compactMap { field in
                let texts = sample.compactMap { $0.fields[field.name]?.string }
                let odd = texts.filter { text in Double(text.filter { $0 != "," && !$0.isWhitespace })?.isFinite != true
                }
                // As a number, a code such as 00501 would lose its zeros.
                let hasCodes = texts.contains { $0.count > 1 && $0.hasPrefix("0") && $0.allSatisfy(\.isNumber) }
                guard !texts.isEmpty, odd.count * 2 <= texts.count, !hasCodes else { return nil }
                return SheetContent.NumericText(
                    name: field.name, label: field.label, oddValue: odd.first.map { String($0.prefix(40)) })
            }
        }
    }
}

/// The revisions, skipped records and unread tracker messages that a store keeps, so that nothing is lost.
package struct RecoveryContent: Sendable, Encodable {
    /// An import or a refresh that removed or overwrote records.
    package struct Change: Hashable, Sendable, Encodable {
        package let id: Int
        /// Seconds since 1970.
        package let seconds: Double
        package let layers: [String]
        package let summary: String
    }

    /// Something that gave no record: a fix without a usable position, or a tracker's message.
    package struct Item: Hashable, Sendable, Encodable {
        package let source: String
        package let reason: String
        package let content: String
        /// For a message, its number and when it came.
        package var id: Int?
        package var seconds: Double?
    }

    private static let mostListed = 50

    /// The latest first.
    package let changes: [Change]
    package let skippedCount: Int
    package let skipped: [Item]
    package let messageCount: Int
    package let messages: [Item]

    init(in snapshot: StoreSnapshot) throws {
        changes = try snapshot.revisions().prefix(Self.mostListed).map {
            Change(
                id: $0.id, seconds: $0.date.timeIntervalSince1970, layers: $0.layers,
                summary: "\($0.isRestore ? "A restore" : "An import") \($0.effects)")
        }
        skippedCount = try snapshot.skippedCount()
        skipped = try snapshot.skippedRecords(limit: Self.mostListed).map {
            Item(
                source: [$0.source, $0.place].filter { !$0.isEmpty }.joined(separator: ", "),
                reason: ImportForm.withoutFlags($0.reason),
                content: String($0.content.prefix(200)))
        }
        let kept = try snapshot.trackerMessages(limit: Self.mostListed)
        messageCount = kept.count
        messages = kept.latest.map {
            Item(
                source: $0.tracker, reason: $0.reason, content: $0.excerpt, id: $0.id,
                seconds: $0.received.timeIntervalSince1970)
        }
    }
}

extension Revision {
    /// As in "removed 2 records and overwrote 1 record".
    fileprivate var effects: String {
        [("removed", removed), ("overwrote", updated)].filter { $0.1 > 0 }.map { "\($0) \($1.counting("record"))" }
            .joined(separator: " and ")
    }
}
