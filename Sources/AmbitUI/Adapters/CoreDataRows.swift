#if canImport(CoreData)
    import Ambit
    import CoreData

    extension MirrorSource {
        /// An entity of a Core Data model, with its numbers, dates, texts and UUIDs as fields.
        ///
        /// It reads only what has changed if the app's stores have `NSPersistentHistoryTrackingKey` set, and otherwise
        /// compares every object after each save. It never deletes history. A record's `id` is its object's URI, unless
        /// the entity has an `id` of its own: then `objectID` is.
        ///
        /// - Parameters:
        ///   - container: The app's container.
        ///   - entity: The entity's name, which is also the layer's. Its sub-entities are included.
        ///   - kind: Whether the objects are places, or the fixes of a track.
        ///   - related: Further fields, each with a key path through to-one relationships, as in `["shop": "shop.name"]`.
        /// - Returns: The source.
        public static func coreData(
            _ container: NSPersistentContainer, entity: String, kind: Layer.Kind = .places,
            related: [String: String] = [:]
        ) -> MirrorSource {
            let saves: [Notification.Name] = [
                .NSManagedObjectContextDidSaveObjectIDs, .NSManagedObjectContextDidMergeChangesObjectIDs,
                .NSPersistentStoreRemoteChange, .NSPersistentStoreCoordinatorStoresDidChange,
            ]
            return MirrorSource(layer: entity, notifications: saves) {
                try CoreDataRows(container, entity: entity, kind: kind, related: related)
            }
        }
    }

    extension NSManagedObjectContext {
        /// Returns the object that a mirror's record stands for, or nil if it has been deleted.
        ///
        /// - Parameter id: The record's `id`, or its `objectID` if it has one.
        /// - Returns: The object.
        public func object(mirroredAs id: String) -> NSManagedObject? {
            objectID(mirroredAs: id).flatMap { try? existingObject(with: $0) }
        }

        fileprivate func objectID(mirroredAs id: String) -> NSManagedObjectID? {
            // Core Data raises an exception for a URI of any other scheme.
            guard let uri = URL(string: id), uri.scheme == "x-coredata" else { return nil }
            return persistentStoreCoordinator?.managedObjectID(forURIRepresentation: uri)
        }
    }

    /// One update uses it, on one thread, and `performAndWait` runs its closures while that thread waits.
    private struct CoreDataRows: RowSource, @unchecked Sendable {
        let layout: MirrorLayout
        let identity: String

        private let coordinator: NSPersistentStoreCoordinator
        private let context: NSManagedObjectContext
        private let entity: NSEntityDescription
        private let name: String
        private let fields: [(keyPath: String, type: FieldType)]

        private static let batchSize = 2000

        init(_ container: NSPersistentContainer, entity name: String, kind: Layer.Kind, related: [String: String])
            throws
        {
            let entities = container.managedObjectModel.entitiesByName
            guard let entity = entities[name] else {
                throw AmbitError(
                    .badSource, about: name,
                    "The model has no entity \(name.quoted). \(suggestion(for: name, among: Array(entities.keys)))")
            }
            let stores = container.persistentStoreCoordinator.persistentStores
            guard !stores.isEmpty else {
                throw AmbitError(
                    .badSource, about: name,
                    "The Core Data container has no store; expected loadPersistentStores to have been called.")
            }
            let own = entity.attributesByName.compactMap { name, attribute in
                attribute.isTransient ? nil : FieldType(attribute).map { (name: name, keyPath: name, type: $0) }
            }
            let others = try related.map { (name: $0, keyPath: $1, type: try Self.type(at: $1, of: entity)) }
            let all = (own + others).sorted { $0.name < $1.name }
            (self.entity, self.name, fields) = (entity, name, all.map { ($0.keyPath, $0.type) })
            (coordinator, context) = (container.persistentStoreCoordinator, container.newBackgroundContext())
            layout = try MirrorLayout(ofObjectsWith: all.map { ($0.name, $0.type) }, kind: kind)
            identity = ([Bundle.appVersion] + stores.map { $0.identifier ?? "" }.sorted() + all.map(\.keyPath)).joined(
                separator: " ")
        }

        /// Core Data raises an exception for a key path that it does not know, so each is checked first.
        private static func type(at keyPath: String, of entity: NSEntityDescription) throws -> FieldType {
            let keys = keyPath.split(separator: ".").map(String.init)
            let owner = keys.dropLast().reduce(Optional(entity)) { entity, key in
                entity?.relationshipsByName[key].flatMap { $0.isToMany ? nil : $0.destinationEntity }
            }
            guard let type = keys.last.flatMap({ owner?.attributesByName[$0] }).flatMap(FieldType.init) else {
                throw AmbitError(
                    .unknownField, about: keyPath,
                    "The key path \(keyPath.quoted) cannot be mirrored; expected to-one relationships that lead to a number, a date or a text."
                )
            }
            return type
        }

        func historyToken(after earlier: String?) throws -> String? {
            try coordinator.currentPersistentHistoryToken(fromStores: nil).map {
                try NSKeyedArchiver.archivedData(withRootObject: $0, requiringSecureCoding: true).base64EncodedString()
            }
        }

        func history(since token: String) throws -> RowHistory? {
            try context.performAndWait {
                guard let data = Data(base64Encoded: token),
                    let start = try NSKeyedUnarchiver.unarchivedObject(
                        ofClass: NSPersistentHistoryToken.self, from: data),
                    let result = try context.execute(NSPersistentHistoryChangeRequest.fetchHistory(after: start))
                        as? NSPersistentHistoryResult,
                    let transactions = result.result as? [NSPersistentHistoryTransaction]
                else { return nil }
                let changed = transactions.flatMap { $0.changes ?? [] }.map(\.changedObjectID)
                let own = changed.filter { $0.entity.isKindOf(entity: entity) }
                return RowHistory(
                    ids: own.map { .text($0.uriRepresentation().absoluteString) },
                    isComplete: changed.isEmpty || !fields.contains { $0.keyPath.contains(".") })
            }
        }

        func read(_ ids: [FieldValue]?, into writer: MirrorWriter) throws {
            let wanted = try context.performAndWait {
                let request = NSFetchRequest<NSManagedObjectID>(entityName: name)
                request.resultType = .managedObjectIDResultType
                return try ids?.compactMap { $0.string.flatMap(context.objectID) } ?? context.fetch(request)
            }
            for start in stride(from: 0, to: wanted.count, by: Self.batchSize) {
                for row in try rows(withIDs: Array(wanted[start...].prefix(Self.batchSize))) {
                    try writer.put(id: row[0], row)
                }
            }
        }

        private func rows(withIDs ids: [NSManagedObjectID]) throws -> [[FieldValue]] {
            try context.performAndWait {
                defer { context.reset() }
                let request = NSFetchRequest<NSManagedObject>(entityName: name)
                (request.predicate, request.returnsObjectsAsFaults) = (
                    NSPredicate(format: "self IN %@", argumentArray: [ids]), false
                )
                return try context.fetch(request).map { object in
                    [.text(object.objectID.uriRepresentation().absoluteString)]
                        + fields.map { FieldValue(object.value(forKeyPath: $0.keyPath), as: $0.type) }
                }
            }
        }
    }

    extension FieldType {
        /// Nil for binary, transformable and composite attributes.
        fileprivate init?(_ attribute: NSAttributeDescription) {
            switch attribute.attributeType {
            case .integer16AttributeType, .integer32AttributeType, .integer64AttributeType, .decimalAttributeType,
                .doubleAttributeType, .floatAttributeType:
                self = .number
            case .stringAttributeType, .UUIDAttributeType, .URIAttributeType: self = .text
            case .booleanAttributeType: self = .boolean
            case .dateAttributeType: self = .time
            default: return nil
            }
        }
    }

    extension FieldValue {
        fileprivate init(_ value: Any?, as type: FieldType) {
            switch value {
            case let number as NSNumber where type == .boolean: self = .boolean(number.boolValue)
            case let number as NSNumber:
                self = Int64(exactly: number).map(FieldValue.integer) ?? .number(number.doubleValue)
            case let date as Date: self = .time(date)
            case let id as UUID: self = .text(id.uuidString)
            case let url as URL: self = .text(url.absoluteString)
            default: self = (value as? String).map(FieldValue.text) ?? .null
            }
        }
    }
#endif
