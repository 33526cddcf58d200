# cmake -DHEADERS=<files> -DOUTPUT=<source> -P ProtocolVersion.cmake
# The version is a hash of the headers that declare what crosses the socket, but for comments and
# spacing. So it follows the field lists, and also the types, enumerators and encoding behind them.
foreach(header IN LISTS HEADERS)
  file(READ ${header} text)
  string(REGEX REPLACE "//[^\n]*|[ \n]+" "" text "${text}")
  string(SHA256 hash "${hash}${text}")
endforeach()
string(SUBSTRING ${hash} 0 12 version)
file(WRITE ${OUTPUT}
     "namespace tilescope { extern const char *const protocolVersion = \"${version}\"; }\n")
