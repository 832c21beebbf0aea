#if canImport(SwiftData)
    import Ambit
    import AmbitSupport
    import CoreData
    import SwiftData

    extension MirrorSource {
        /// A SwiftData model, with the properties that you name as fields.
        ///
        /// From iOS 18 and macOS 15 it reads only what the history names. Before that, it compares every model after each
        /// save. A record's `id` is its model's `PersistentIdentifier`, encoded. If you name an `id` of your
        /// own, `objectID` is.
        ///
        /// - Parameters:
        ///   - container: The app's container.
        ///   - model: The model's type, after which the layer is named.
        ///   - kind: Whether the models are places, or the fixes of a track.
        ///   - fields: Each field's name and property. Call the position's `latitude` and `longitude`.
        /// - Returns: The source.
        public static func swiftData<Model: PersistentModel>(
            _ container: ModelContainer, model: Model.Type, kind: Layer.Kind = .places,
            fields: [String: PartialKeyPath<Model>]
        ) -> MirrorSource {
            // A key path never changes.
            nonisolated(unsafe) let fields = fields.sorted { $0.key < $1.key }
            // On iOS 17, only the Core Data stack beneath SwiftData announces a save.
            let saves = [ModelContext.didSave, .NSManagedObjectContextDidSave, .NSPersistentStoreRemoteChange]
            return MirrorSource(layer: "\(model)", notifications: saves) {
                let types = fields.map { ($0.key, StoredProperty.fieldType(of: type(of: $0.value).valueType)) }
                return try SwiftDataRows(
                    layout: MirrorLayout(ofObjectsWith: types, kind: kind), context: ModelContext(container),
                    keyPaths: fields.map(\.value))
            }
        }
    }

    extension ModelContext {
        /// Returns the model that a mirror's record stands for, or nil if it has been deleted.
        ///
        /// - Parameters:
        ///   - type: The model's type.
        ///   - id: The record's `id`, or its `objectID` if it has one.
        /// - Returns: The model.
        public func model<Model: PersistentModel>(_ type: Model.Type, mirroredAs id: String) throws -> Model? {
            guard let decoded = try? JSONDecoder().decode(PersistentIdentifier.self, from: Data(id.utf8)) else {
                return nil
            }
            if let found = try model(type, withID: decoded) { return found }
            // Apple says that a decoded identifier need not equal the store's own, so those are compared by their text.
            return try fetchIdentifiers(FetchDescriptor<Model>()).first {
                try StoredValue(describing: $0).cell == .text(id)
            }
            .flatMap { try model(type, withID: $0) }
        }

        fileprivate func model<Model: PersistentModel>(_ type: Model.Type, withID id: PersistentIdentifier) throws
            -> Model?
        {
            try fetch(FetchDescriptor<Model>(predicate: #Predicate { $0.persistentModelID == id })).first
        }
    }

    private struct SwiftDataRows<Model: PersistentModel>: RowSource {
        let layout: MirrorLayout
        let context: ModelContext
        let keyPaths: [PartialKeyPath<Model>]
        /// The store's own identifiers for the ids that the history has named, since decoded ones may match nothing.
        let identifiers = Locked<[FieldValue: PersistentIdentifier]>([:])

        var identity: String { Bundle.appVersion }

        func historyToken(after earlier: String?) throws -> String? {
            guard #available(iOS 18, macOS 15, *) else { return nil }
            let known =
                try earlier.flatMap { try? transactions(from: $0) }
                ?? context.fetchHistory(HistoryDescriptor<DefaultHistoryTransaction>())
            return try known.map(\.token).max().map { try JSONEncoder().encode($0).base64EncodedString() }
        }

        func history(since token: String) throws -> RowHistory? {
            guard #available(iOS 18, macOS 15, *), let found = try transactions(from: token) else { return nil }
            let changes = found.dropFirst().flatMap(\.changes)
            let own = changes.map(\.changedPersistentIdentifier).filter { $0.entityName == "\(Model.self)" }
            // A key path may lead into another model, and Apple does not promise that a deleted model's identifier is
            // encoded as it was before.
            let hasDeletions = changes.contains { if case .delete = $0 { true } else { false } }
            let ids = try own.map { try StoredValue(describing: $0).cell }
            identifiers.value = Dictionary(zip(ids, own)) { first, _ in first }
            return RowHistory(
                ids: ids,
                isComplete: own.count == changes.count && !hasDeletions)
        }

        /// The transaction with this token and all later ones. It is nil if that one has gone, since others may have too.
        @available(iOS 18, macOS 15, *)
        private func transactions(from token: String) throws -> [DefaultHistoryTransaction]? {
            let start = try JSONDecoder().decode(DefaultHistoryToken.self, from: Data(base64Encoded: token) ?? Data())
            let found = try context.fetchHistory(
                HistoryDescriptor<DefaultHistoryTransaction>(predicate: #Predicate { $0.token >= start })
            )
            .sorted { $0.token < $1.token }
            return found.first?.token == start ? found : nil
        }

        func read(_ ids: [FieldValue]?, into writer: MirrorWriter) throws {
            let models =
                try ids?.compactMap { try identifiers.value[$0].flatMap { try context.model(Model.self, withID: $0) } }
                ?? context.fetch(FetchDescriptor<Model>())
            for model in models {
                let row = try ([model.persistentModelID] + keyPaths.map { model[keyPath: $0] }).map {
                    try StoredValue(describing: $0).cell
                }
                try writer.put(id: row[0], row)
            }
        }
    }
#endif
