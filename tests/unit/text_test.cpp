#include "core/case/text.hpp"

#include <gmock/gmock.h>

#include <set>

namespace clstress {
namespace {

const std::string clean =
    "clcase 1\n"
    "buffer id=b0 size=64 alloc=use\n"
    "marker event=e0\n"
    "fill buffer=b0 offset=16 size=32 pattern=16 seed=7 wait=e0,e0\n";

std::string error_of(const std::string& text) {
  try {
    parse_case(text, "f");
  } catch (const InputError& error) {
    return error.what();
  }
  return "accepted";
}

TEST(Text, PrintsWhatItRead) { EXPECT_EQ(format_case(parse_case(clean, "f")), clean); }

TEST(Text, ReadsFilesAsPeopleSaveThem) {
  const std::string typed =
      "\xEF\xBB\xBF# a note\r\n\r\nCLCASE\t1 \r\n"
      "  Buffer ID=Data\tSize = 0x40 ALLOC=Use # why\r"
      "marker event=first\r\n"
      "fill pattern=16 buffer=data size=32 offset=16 queue=main seed=7 wait=first, FIRST";
  EXPECT_EQ(format_case(parse_case(typed, "f")), clean);
}

TEST(Text, NamesTheLineAndTheCause) {
  const std::pair<std::string, std::string> examples[] = {
      {"", "f:1: the file is empty"},
      {"buffer id=b size=1", "f:1: a case starts with 'clcase 1'"},
      {"clcase 2\nmarker", "f:1: this clstress reads case format 1, not '2'"},
      {std::string("c\0l\0", 4), "f:1: this is not UTF-8"},
      {"clcase 1\n", "f:1: the case has no operations"},
      {"clcase 1\n\nfil", "f:3: unknown operation 'fil'"},
      {"clcase 1\nbuffer id=b", "f:2: buffer needs the field 'size'"},
      {"clcase 1\nbuffer id=b size=1 size=2", "f:2: size is given twice"},
      {"clcase 1\nbuffer id=b size=-1", "f:2: size must be a whole number"},
      {"clcase 1\nbuffer id=b size=18446744073709551616", "f:2: size must be a whole number"},
      {"clcase 1\nbuffer id= size=1", "f:2: id has no value"},
      {"clcase 1\nbuffer id=b size=1 colour=red", "f:2: buffer has no field 'colour'"},
      {"clcase 1\nbuffer id=b size=1 alloc=new", "f:2: alloc cannot be 'new'"},
      {"clcase 1\nqueue id=a\nqueue id=a", "f:3: the name 'a' is already taken"},
      {"clcase 1\nqueue id=q\nfill buffer=q size=1", "f:3: no buffer named 'q'"},
      {"clcase 1\nmarker event=e wait=e", "f:2: no event named 'e' is defined above"},
      {"clcase 1\nmarker\nrepeat 2", "f:3: 'repeat' belongs right after"},
  };
  for (const auto& [text, message] : examples)
    EXPECT_THAT(error_of(text), testing::StartsWith(message));
}

TEST(Text, RefusesTooManyOperations) {
  std::string text = "clcase 1\n";
  for (std::size_t i = 0; i <= max_operations; ++i) text += "flush\n";
  EXPECT_THAT(error_of(text), testing::HasSubstr("limit of 100000 operations"));
}

TEST(Text, FieldNamesAreUniqueWithinAnOperation) {
  for (const OpKind* kind : op_kinds()) {
    std::set<std::string_view> names;
    for (const Field* field : kind->fields)
      EXPECT_TRUE(names.insert(field->name).second) << kind->name;
  }
}

}  // namespace
}  // namespace clstress
