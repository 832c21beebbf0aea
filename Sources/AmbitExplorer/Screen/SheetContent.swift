import AmbitStore
import AmbitSupport
import Foundation

/// What the settings, and the sheet for importing and exporting, show beyond the rest of the screen.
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
        /// A value that is no number, if the sample has one.
        package let oddValue: String?
    }

    /// The lead layer's.
    package let roles: [Role]
    package let numericTexts: [NumericText]
    package private(set) var sources: [Source] = []
    /// Nil but in the sheet for importing and exporting.
    package let recovery: RecoveryContent?

    init(of scene: Scene) throws {
        recovery = scene.state.sheet == .data ? try RecoveryContent(in: scene.snapshot) : nil
        numericTexts = scene.state.sheet == .settings ? try scene.numericTexts() : []
        let all: [FieldRole] = scene.lead.map { $0.kind == .track ? [.category, .measure] : FieldRole.allCases } ?? []
        let measures = try scene.measures()
        roles = all.map { role in
            let type = role.requiredType ?? .text
            let choices = (role == .measure ? measures : scene.sorts).filter {
                $0.type == type || $0.type != .time && [.name, .area, .category].contains(role)
            }
            return Role(role: role, field: scene.lead?.roles[role], choices: choices.map(PanelContent.Field.init))
        }
        for source in try scene.snapshot.sources().uniqued(by: { $0.note.origin ?? $0.note.location }) {
            let place = source.note.origin ?? source.note.location
            sources.append(
                Source(
                    name: place.hasPrefix("/") ? URL(filePath: place).lastPathComponent : place,
                    format: source.note.format,
                    layer: source.layer, importedAt: source.importedAt.timeIntervalSince1970,
                    canBeRefreshed: source.note.origin != nil))
        }
    }
}

extension Scene {
    /// The lead layer's fields that could be made numbers again, judged by its first records.
    fileprivate func numericTexts() throws -> [SheetContent.NumericText] {
        guard let lead else { return [] }
        return try memo.answer(to: ["numeric texts", lead.name], in: snapshot) {
            var query = Query(layers: [lead.name])
            query.limit = 1000
            let (sample, builtIn) = (try plan.rows(query), lead.kind.builtInFields.map(\.name))
            return lead.fields.filter {
                $0.type == .text && !builtIn.contains($0.column) && !lead.keyFields.contains($0.name)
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
