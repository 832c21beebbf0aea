import Foundation

/// Frees the temporary Objective-C objects that `body` makes as soon as it returns.
///
/// On Apple's systems they would otherwise pile up until the thread's work ends, which for an import or a polling thread
/// is far off. Elsewhere there are none.
@inlinable @inline(__always)
package func withAutoreleasePool<Output>(_ body: () throws -> Output) rethrows -> Output {
    #if canImport(ObjectiveC)
        try autoreleasepool(invoking: body)
    #else
        try body()
    #endif
}
