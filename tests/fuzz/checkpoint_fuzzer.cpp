// A checkpoint, with its checksum put right so that the fuzzer gets past it.
#include <boost/crc.hpp>
#include <boost/endian/conversion.hpp>

#include "core/run/checkpoint.h"
#include "tests/fuzz/fuzzer.h"

void pinnscope::read_fuzzed(const std::string& bytes) {
  std::string sealed = bytes;
  if (sealed.size() >= sizeof(std::uint64_t)) {
    const std::size_t body = sealed.size() - sizeof(std::uint64_t);
    boost::crc_32_type crc;
    crc.process_bytes(sealed.data(), body);
    boost::endian::store_little_u64(reinterpret_cast<unsigned char*>(&sealed[body]),
                                    crc.checksum());
  }
  const Checkpoint checkpoint = decode_checkpoint(sealed, "fuzzed.checkpoint");
  require(!checkpoint.tracks.empty(), "a checkpoint has a run");
}
