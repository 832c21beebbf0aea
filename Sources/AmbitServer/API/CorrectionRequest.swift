import AmbitHistory
import AmbitStore
import Foundation

/// The action and flags of `ambit correct`, and the parameters of `POST /api/corrections`.
package struct CorrectionRequest {
    package enum Action: String, CaseIterable {
        case rename, merge, split
        case addStay = "add-stay"
        case mergeStays = "merge-stays"
        case reassignStay = "reassign-stay"
        case deleteStay = "delete-stay"
        case setMode = "set-mode"
        case moveFix = "move-fix"
        case deleteFix = "delete-fix"
        case assign, remove

        fileprivate var names: [String] {
            switch self {
            case .rename: ["place", "name", "person"]
            case .merge: ["place", "into", "person"]
            case .split: ["place", "at", "person"]
            case .addStay: ["from", "to", "at", "person"]
            case .mergeStays: ["from", "to", "person"]
            case .reassignStay: ["time", "place", "person"]
            case .deleteStay: ["time", "person"]
            case .setMode: ["from", "to", "mode", "person"]
            case .moveFix: ["id", "at"]
            case .deleteFix, .remove: ["id"]
            case .assign: ["layer", "device", "name"]
            }
        }
    }

    private let action: Action
    private let parameters: ViewParameters

    package init(_ name: String, _ values: [(name: String, value: String)], prefix: String = "") throws {
        guard let action = Action(rawValue: name) else {
            throw AmbitError(
                .invalidRequest, about: "action",
                "There is no action \(name.quoted). \(suggestion(for: name, among: Action.allCases.map(\.rawValue)))")
        }
        (self.action, parameters) = (action, try ViewParameters(values, prefix: prefix, taking: action.names))
    }

    /// Returns the id of the place that it has made or changed, if it is about one.
    package func perform(in store: Store) throws -> String? {
        if let correction = try correction() {
            return try store.editNow { try store.correct(correction, for: parameters.text("person"), with: $0) }
        }
        let (id, position) = try (RecordID(named: text("id")), action == .moveFix ? position() : nil)
        try store.editNow { editor in
            guard try store.read({ try $0.layers() }).contains(where: { $0.number == id.layer && $0.kind == .track })
            else {
                throw AmbitError(.notFound, about: id.description, "There is no fix \(id.description.quoted).")
            }
            if let position { try editor.move(id, to: position) } else { try editor.delete(id) }
        }
        return nil
    }

    /// Nil for an action that edits a fix itself.
    private func correction() throws -> HistoryCorrection? {
        switch action {
        case .rename: try .renamePlace(text("place"), to: text("name"))
        case .merge: try .mergePlace(text("place"), into: text("into"))
        case .split: try .splitPlace(text("place"), at: parameters.position("at"))
        case .addStay: try .addStay(during: period(), at: position())
        case .mergeStays: try .mergeStays(during: period())
        case .reassignStay: try .reassignStay(at: time("time"), to: text("place"))
        case .deleteStay: try .deleteStay(at: time("time"))
        case .setMode: try .setMode(parameters.choice(text("mode"), of: "mode"), during: period())
        case .assign: try .assignDevice(parameters.text("device"), inLayer: text("layer"), to: text("name"))
        case .remove: try .remove(required("id", parameters.read("id", expecting: "a correction's number") { Int($0) }))
        case .moveFix, .deleteFix: nil
        }
    }

    private func text(_ name: String) throws -> String { try required(name, parameters.text(name)) }

    private func position() throws -> Coordinate { try required("at", parameters.position("at")) }

    /// A timeline shows local times, so one without its offset would be taken for another instant than was meant.
    private func time(_ name: String) throws -> Date {
        let date = try parameters.read(
            name, expecting: "a time with its offset from UTC, such as 2024-03-09T14:05:00+01:00"
        ) {
            $0.dropFirst(11).contains { "Zz+- ".contains($0) } ? Timestamp(isoFromQuery: $0)?.date : nil
        }
        return try required(name, date)
    }

    private func period() throws -> Range<Date> {
        let (start, end) = try (time("from"), time("to"))
        guard start < end else {
            throw AmbitError(
                .invalidRequest, about: "to",
                "The period ends at \(Timestamp(end).iso); expected a time after its start.")
        }
        return start..<end
    }

    private func required<Value>(_ name: String, _ value: Value?) throws -> Value {
        guard let value else { throw parameters.missing(name, for: action.rawValue) }
        return value
    }
}

/// The flags of `ambit zones --add`, and the parameters of `POST /api/zones`.
package struct ZoneRequest {
    private let parameters: ViewParameters

    package init(_ values: [(name: String, value: String)], prefix: String = "") throws {
        parameters = try ViewParameters(values, prefix: prefix, taking: ["center", "place", "person", "radius"])
    }

    package func addZone(named name: String, to store: Store) throws -> PrivateZone {
        let (center, radius) = try (parameters.position("center"), parameters.metres("radius") ?? 200)
        let id = parameters.text("place")
        guard center == nil || id == nil else { throw parameters.conflict("center", with: "place") }
        let place = try id.flatMap { id in
            try store.read {
                try History(HistoryQuery(person: parameters.text("person")), in: $0).visits(toPlace: id).place
            }
        }
        guard
            let zone = center.map({ PrivateZone(name, center: $0, radius: radius) })
                ?? place.map({ PrivateZone(name, hiding: $0.coordinate, within: radius) })
        else { throw parameters.missing("center", for: "a zone that is not around a place") }
        try store.editNow { try $0.addPrivateZone(zone) }
        return zone
    }
}
