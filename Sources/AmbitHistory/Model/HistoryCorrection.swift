import AmbitStore
import Foundation

/// Something that a user knows better than the fixes do. It holds whatever is imported or recorded later.
///
/// A place is named by its ``VisitedPlace/id``, and a stay by any instant within it.
public enum HistoryCorrection: Hashable, Sendable {
    /// Gives a place a name. Nil takes the user's name away again.
    case renamePlace(String, to: String?)
    /// Makes the first place a part of the second.
    case mergePlace(String, into: String)
    /// Makes a new place of the stays that are nearer to a point than to the rest. Without a point, the stays are
    /// divided where they lie furthest apart.
    case splitPlace(String, at: Coordinate?)
    /// Adds a stay, in place of whatever the fixes show for that time.
    case addStay(during: Range<Date>, at: Coordinate)
    /// Makes one stay of all that overlap a period, at the place of the longest. The trips between them go.
    case mergeStays(during: Range<Date>)
    /// Counts a stay as a visit to another place.
    case reassignStay(at: Date, to: String)
    /// Takes a stay away, as for a traffic jam. The trips before and after it become one.
    case deleteStay(at: Date)
    /// Sets the mode of the travel in a period.
    case setMode(TravelMode, during: Range<Date>)
    /// Says whose a device is. Devices that are given the same name make one history, and nil leaves it to Ambit.
    case assignDevice(String?, inLayer: String, to: String?)
    /// Takes back the ``SavedCorrection`` with this id.
    case remove(Int)
}

/// A correction as the store keeps it. One ``HistoryCorrection`` may make several.
public struct SavedCorrection: Hashable, Sendable, Identifiable, CustomStringConvertible {
    /// Its number in the store.
    public let id: Int
    /// What it says, in a sentence.
    public let description: String
}
