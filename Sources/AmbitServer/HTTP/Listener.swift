import AmbitStore
import Foundation

/// A socket that is bound and listening. Opening it here, not in libmicrohttpd, gives errors that say what is wrong.
///
/// The socket calls are C, and see their pointers only for the length of a call.
package struct Listener {
    let descriptor: Int32
    package let port: Int
    /// Whether only this machine can reach it.
    package let isLoopback: Bool

    /// Port 0 takes any free port. `admits` is told whether the address is loopback, and may throw before it is bound.
    package init(host: String, port: Int, admits: (_ isLoopback: Bool) throws -> Void = { _ in }) throws {
        var hints = addrinfo()
        hints.ai_flags = AI_NUMERICHOST | AI_NUMERICSERV
        #if canImport(Darwin)
            hints.ai_socktype = SOCK_STREAM
        #else
            hints.ai_socktype = Int32(SOCK_STREAM.rawValue)
        #endif
        var found: UnsafeMutablePointer<addrinfo>?
        guard getaddrinfo(host == "localhost" ? "127.0.0.1" : host, String(port), &hints, &found) == 0,
            let address = found?.pointee
        else {
            throw AmbitError(
                .invalidRequest, about: host,
                "\(host.quoted) is not an address to listen on; expected one such as 127.0.0.1.")
        }
        defer { freeaddrinfo(found) }
        isLoopback = host == "localhost" || host == "::1" || address.ai_family == AF_INET && host.hasPrefix("127.")
        try admits(isLoopback)

        let descriptor = socket(address.ai_family, address.ai_socktype, 0)
        var reuse: Int32 = 1
        setsockopt(descriptor, SOL_SOCKET, SO_REUSEADDR, &reuse, socklen_t(MemoryLayout<Int32>.size))
        var length = address.ai_addrlen
        guard bind(descriptor, address.ai_addr, address.ai_addrlen) == 0, listen(descriptor, 128) == 0,
            getsockname(descriptor, address.ai_addr, &length) == 0
        else {
            let (code, reason) = (errno, String(cString: strerror(errno)))
            close(descriptor)
            throw AmbitError(
                code == EADDRINUSE ? .busy : .storage, about: host, "Cannot listen on \(host) port \(port): \(reason).")
        }
        _ = fcntl(descriptor, F_SETFD, FD_CLOEXEC)
        _ = fcntl(descriptor, F_SETFL, O_NONBLOCK)
        self.descriptor = descriptor
        // Both families keep the port in the same two bytes.
        self.port = Int(
            UInt16(bigEndian: UnsafeRawPointer(address.ai_addr).loadUnaligned(fromByteOffset: 2, as: UInt16.self)))
    }
}

/// One of this machine's IPv4 addresses on a network.
package struct NetworkInterface {
    package let name: String
    package let address: String

    package init(name: String, address: String) { (self.name, self.address) = (name, address) }

    /// Those that are up, without loopback. The list is the C library's, and is read only until it is freed here.
    static func all() -> [NetworkInterface] {
        var list: UnsafeMutablePointer<ifaddrs>?
        guard getifaddrs(&list) == 0, let first = list else { return [] }
        defer { freeifaddrs(list) }
        let (wanted, unwanted) = (UInt32(IFF_UP) | UInt32(IFF_RUNNING), UInt32(IFF_LOOPBACK))
        return sequence(first: first.pointee) { $0.ifa_next?.pointee }.compactMap { entry in
            guard entry.ifa_flags & (wanted | unwanted) == wanted, let socket = entry.ifa_addr,
                socket.pointee.sa_family == sa_family_t(AF_INET)
            else { return nil }
            let number = UInt32(bigEndian: UnsafeRawPointer(socket).loadUnaligned(as: sockaddr_in.self).sin_addr.s_addr)
            return NetworkInterface(
                name: String(cString: entry.ifa_name),
                address: [24, 16, 8, 0].map { String(number >> $0 & 255) }.joined(separator: "."))
        }
    }

    /// The one that a phone is most likely to share: Ethernet or Wi-Fi before a tunnel or a container's bridge.
    package static func likeliest(among interfaces: [NetworkInterface]) -> NetworkInterface? {
        let usable = interfaces.filter { !$0.address.hasPrefix("169.254.") }
        return usable.first { ["en", "eth", "wl"].contains(where: $0.name.hasPrefix) } ?? usable.first
    }
}
