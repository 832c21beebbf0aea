// The names are Apple's.
// swift-format-ignore-file: AlwaysUseLowerCamelCase

@_exported import Foundation

// Foundation on Linux has no format strings. This class shadows its own.
open class NSPredicate: NSObject {
    public init(format predicateFormat: String, argumentArray arguments: [Any]?)
}

extension Notification.Name {
    public static let NSManagedObjectContextDidSave: Notification.Name
    public static let NSManagedObjectContextDidSaveObjectIDs: Notification.Name
    public static let NSManagedObjectContextDidMergeChangesObjectIDs: Notification.Name
    public static let NSPersistentStoreRemoteChange: Notification.Name
    public static let NSPersistentStoreCoordinatorStoresDidChange: Notification.Name
}

public let NSPersistentHistoryTrackingKey: String

open class NSPersistentContainer: NSObject, @unchecked Sendable {
    public init(name: String)
    open class func defaultDirectoryURL() -> URL
    open var viewContext: NSManagedObjectContext { get }
    open var managedObjectModel: NSManagedObjectModel { get }
    open var persistentStoreCoordinator: NSPersistentStoreCoordinator { get }
    open var persistentStoreDescriptions: [NSPersistentStoreDescription] { get set }
    open func loadPersistentStores(
        completionHandler block: @escaping (NSPersistentStoreDescription, (any Error)?) -> Void)
    open func newBackgroundContext() -> NSManagedObjectContext
}

open class NSPersistentStoreDescription: NSObject {
    open func setOption(_ option: NSObject?, forKey key: String)
}

open class NSPersistentStore: NSObject {
    open var identifier: String! { get set }
}

open class NSPersistentStoreCoordinator: NSObject, @unchecked Sendable {
    open var persistentStores: [NSPersistentStore] { get }
    open func managedObjectID(forURIRepresentation url: URL) -> NSManagedObjectID?
    open func currentPersistentHistoryToken(fromStores stores: [Any]?) -> NSPersistentHistoryToken?
}

open class NSManagedObjectModel: NSObject {
    open var entitiesByName: [String: NSEntityDescription] { get }
}

open class NSEntityDescription: NSObject {
    open class func insertNewObject(forEntityName entityName: String, into context: NSManagedObjectContext)
        -> NSManagedObject
    open var attributesByName: [String: NSAttributeDescription] { get }
    open var relationshipsByName: [String: NSRelationshipDescription] { get }
    open func isKindOf(entity: NSEntityDescription) -> Bool
}

open class NSPropertyDescription: NSObject {
    open var isTransient: Bool { get set }
}

public enum NSAttributeType: Sendable {
    case undefinedAttributeType, integer16AttributeType, integer32AttributeType, integer64AttributeType
    case decimalAttributeType, doubleAttributeType, floatAttributeType, stringAttributeType, booleanAttributeType
    case dateAttributeType, binaryDataAttributeType, UUIDAttributeType, URIAttributeType, transformableAttributeType
}

open class NSAttributeDescription: NSPropertyDescription {
    open var attributeType: NSAttributeType { get set }
}

open class NSRelationshipDescription: NSPropertyDescription {
    open var destinationEntity: NSEntityDescription? { get set }
    open var isToMany: Bool { get }
}

public protocol NSFetchRequestResult: NSObjectProtocol {}

open class NSManagedObjectID: NSObject, NSFetchRequestResult, @unchecked Sendable {
    open var entity: NSEntityDescription { get }
    open func uriRepresentation() -> URL
}

open class NSManagedObject: NSObject, NSFetchRequestResult {
    open var objectID: NSManagedObjectID { get }
    // These two are NSObject's on Apple's systems.
    open func value(forKeyPath keyPath: String) -> Any?
    open func setValuesForKeys(_ keyedValues: [String: Any])
}

// It is `Sendable` only from the SDK of iOS 26 on.
open class NSManagedObjectContext: NSObject {
    open var persistentStoreCoordinator: NSPersistentStoreCoordinator? { get set }
    open func existingObject(with objectID: NSManagedObjectID) throws -> NSManagedObject
    open func execute(_ request: NSPersistentStoreRequest) throws -> NSPersistentStoreResult
    open func delete(_ object: NSManagedObject)
    open func save() throws
    open func reset()
}

extension NSManagedObjectContext {
    public func fetch<T: NSFetchRequestResult>(_ request: NSFetchRequest<T>) throws -> [T]
    // The closure is `@Sendable` from the SDK of iOS 26 on.
    public func performAndWait<T>(_ block: @Sendable () throws -> T) rethrows -> T
}

open class NSPersistentStoreRequest: NSObject {}
open class NSPersistentStoreResult: NSObject {}

public struct NSFetchRequestResultType: Sendable {
    public static var managedObjectIDResultType: NSFetchRequestResultType { get }
}

open class NSFetchRequest<ResultType: NSFetchRequestResult>: NSPersistentStoreRequest {
    public init(entityName: String)
    open var predicate: CoreData.NSPredicate? { get set }
    open var resultType: NSFetchRequestResultType { get set }
    open var returnsObjectsAsFaults: Bool { get set }
}

open class NSPersistentHistoryToken: NSObject, NSSecureCoding {
    public static var supportsSecureCoding: Bool { get }
    public required init?(coder: NSCoder)
    open func encode(with coder: NSCoder)
}

open class NSPersistentHistoryChangeRequest: NSPersistentStoreRequest {
    open class func fetchHistory(after token: NSPersistentHistoryToken?) -> Self
}

open class NSPersistentHistoryResult: NSPersistentStoreResult {
    open var result: Any? { get }
}

open class NSPersistentHistoryTransaction: NSObject {
    open var changes: [NSPersistentHistoryChange]? { get }
}

open class NSPersistentHistoryChange: NSObject {
    open var changedObjectID: NSManagedObjectID { get }
}
