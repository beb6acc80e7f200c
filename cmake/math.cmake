# Gives the target the text of cldrift_math.h, the rows of its table, and its functions compiled for this machine.
function(cldrift_add_math target)
  set(source ${PROJECT_SOURCE_DIR}/math)
  set(folder ${PROJECT_BINARY_DIR}/embedded)
  cldrift_embed(${target} header ${source}/cldrift_math.h)

  file(STRINGS ${source}/functions.tsv rows REGEX "^cldrift_")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${source}/functions.tsv)
  set(entries "")
  foreach(row ${rows})
    string(REPLACE "\t" ";" cells "${row}")
    list(GET cells 0 name)
    list(GET cells 10 evaluation)
    list(GET cells 1 6 9 texts)
    list(JOIN texts "\", \"" texts)
    if(evaluation STREQUAL "-")
      string(APPEND entries "OTHER(${name}, \"${texts}\")\n")
    else()
      string(APPEND entries "EVALUATED(${name}, ${evaluation}, \"${texts}\")\n")
    endif()
  endforeach()
  file(CONFIGURE OUTPUT ${folder}/functions.inc CONTENT "${entries}")

  add_custom_command(OUTPUT ${folder}/host.o
    COMMAND ${LLVM_TOOLS_BINARY_DIR}/clang -x cl -cl-std=CL1.2 -O1 -fPIC -ffp-contract=off -Werror -Wno-psabi
            -I ${PROJECT_SOURCE_DIR} -I ${folder} -c ${source}/host.cl -o ${folder}/host.o
    DEPENDS ${source}/host.cl ${source}/cldrift_math.h ${folder}/functions.inc)
  target_sources(${target} PRIVATE ${folder}/host.o)
endfunction()
