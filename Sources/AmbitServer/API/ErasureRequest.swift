import AmbitStore

/// The flags of `ambit erase`, and the parameters of `POST /api/erase`.
package struct ErasureRequest {
    /// What was erased, or would be.
    package struct Outcome {
        package let report: ErasureReport
        package let isErased: Bool

        package var json: JSONObject {
            [
                "erased": isErased, "places": report.places, "fixes": report.fixes, "shapes": report.shapes,
                "trashed": report.trashed, "versions": report.versions, "messages": report.messages,
                "attachments": report.attachments, "corrections": report.corrections,
            ]
        }
    }

    private static let selectors = ["layer", "where", "search", "from", "to", "bbox"]

    /// Nil if the request selects nothing by a query.
    private let selection: ViewParameters?
    private let erasure: Erasure
    private let isConfirmed: Bool

    package init(_ values: [(name: String, value: String)], prefix: String = "") throws {
        let parameters = try ViewParameters(
            values, prefix: prefix, taking: Self.selectors + ["id", "trash", "messages", "yes"])
        let given = values.filter { Self.selectors.contains($0.name) }
        for (name, value) in given {
            // To a view these mean "everything", and a script's unset variable must not erase that.
            let isBlank =
                name == "search" ? !value.contains { $0.isLetter || $0.isNumber } : value.allSatisfy(\.isWhitespace)
            guard !isBlank else {
                throw AmbitError(
                    .invalidRequest, about: name, "\(prefix)\(name) is \(value.quoted); expected what to erase.")
            }
            // A query uses only the last value, which would erase more than the two together select.
            guard name == "layer" || given.count(where: { $0.name == name }) == 1 else {
                throw AmbitError(.invalidRequest, about: name, "\(prefix)\(name) is given twice; expected it once.")
            }
        }
        _ = try parameters.query()
        selection = given.isEmpty ? nil : parameters
        let ids = try values.filter { $0.name == "id" }.map { try RecordID(named: $0.value) }
        erasure = try Erasure(records: ids, trash: parameters.isOn("trash"), messages: parameters.isOn("messages"))
        isConfirmed = try parameters.isOn("yes")
        guard selection != nil || erasure != Erasure() else {
            let names = (Self.selectors + ["id", "trash"]).map { prefix + $0 }.joined(separator: ", ")
            throw AmbitError(.invalidRequest, "Say what to erase, with \(names) or \(prefix)messages.")
        }
    }

    package func perform(in store: Store) throws -> Outcome {
        var erasure = erasure
        erasure.query = try selection?.query(in: store)
        return Outcome(report: try store.eraseNow(erasure, isPreview: !isConfirmed), isErased: isConfirmed)
    }
}

extension Route {
    static func erasure(in store: Store) -> Route {
        Route("POST", "/api/erase") { request, _ in
            // If a body with a narrower selection were ignored, more would be erased than the client meant.
            guard request.body.isEmpty else {
                throw AmbitError(.invalidRequest, "This route takes its parameters in the address; expected no body.")
            }
            return Response(object: try ErasureRequest(request.parameters).perform(in: store).json)
        }
    }
}
