#include "frontend/ast_reader.h"

#include <span>

#include <clang/AST/ASTConsumer.h>
#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/AST/Expr.h>
#include <clang/AST/Mangle.h>
#include <clang/AST/RecordLayout.h>
#include <clang/Basic/SourceManager.h>
#include <clang/Basic/Version.inc>
#include <clang/Lex/Lexer.h>
#include <fmt/core.h>
#include <llvm/Support/Path.h>

namespace cldrift::frontend {
namespace {

// The fields of an element past this many count as padding, to which no range applies.
constexpr std::size_t max_fields = 1 << 16;

class LayoutReader {
 public:
  explicit LayoutReader(const clang::ASTContext& context) : context_(context) {}

  ir::Layout read(clang::QualType type) {
    if (type->isIncompleteType()) return {1, {{0, {ir::Type::i8, false}, ""}}};
    add(type, 0, "");
    return {std::max(size_of(type), 1U), std::move(fields_)};
  }

 private:
  std::uint32_t size_of(clang::QualType type) const {
    return static_cast<std::uint32_t>(context_.getTypeSizeInChars(type).getQuantity());
  }

  void add(clang::QualType type, std::uint32_t offset, const std::string& suffix) {
    type = type.getCanonicalType().getAtomicUnqualifiedType();
    if (const auto* vector = type->getAs<clang::VectorType>()) {
      const unsigned count = vector->getNumElements();
      for (unsigned i = 0; i < count; ++i)
        add(vector->getElementType(), offset + i * size_of(vector->getElementType()),
            count <= 4 ? fmt::format("{}.{}", suffix, std::string_view("xyzw")[i])
                       : fmt::format("{}.s{:x}", suffix, i));
    } else if (const auto* array = context_.getAsConstantArrayType(type)) {
      for (std::uint32_t i = 0; i < array->getZExtSize() && fields_.size() < max_fields; ++i)
        add(array->getElementType(), offset + i * size_of(array->getElementType()),
            fmt::format("{}[{}]", suffix, i));
    } else if (const clang::RecordDecl* record = type->getAsRecordDecl()) {
      add_members(*record, offset, suffix);
    } else if (type->isRealFloatingType()) {
      const std::uint32_t size = size_of(type);
      const ir::Type wide = size == 4 ? ir::Type::f32 : ir::Type::f64;
      fields_.push_back({offset, {size == 2 ? ir::Type::f16 : wide, true}, suffix});
    } else if (type->isIntegralOrEnumerationType() && size_of(type) <= 8) {
      fields_.push_back(
          {offset, {ir::integer_type(8 * size_of(type)), type->isSignedIntegerOrEnumerationType()}, suffix});
    }
  }

  // A union is read as the first of its largest members.
  void add_members(const clang::RecordDecl& record, std::uint32_t offset, const std::string& suffix) {
    std::vector<const clang::FieldDecl*> members(record.field_begin(), record.field_end());
    if (record.isUnion() && !members.empty())
      members = {*std::ranges::max_element(members, {},
                                           [&](const auto* member) { return size_of(member->getType()); })};
    const std::size_t first = fields_.size();
    for (const clang::FieldDecl* member : members) {
      const auto start = static_cast<std::uint32_t>(
          context_.getASTRecordLayout(&record).getFieldOffset(member->getFieldIndex()) / 8);
      add(member->getType(), offset + start,
          member->getName().empty() ? suffix : suffix + "." + member->getNameAsString());
    }
    for (ir::Field& field : std::span(fields_).subspan(first)) field.is_in_union |= record.isUnion();
  }

  const clang::ASTContext& context_;
  std::vector<ir::Field> fields_;
};

ir::Object read_argument(const clang::ASTContext& context, const clang::ParmVarDecl& parameter) {
  const clang::QualType type = parameter.getType().getCanonicalType();
  ir::Object object{
      .name = parameter.getNameAsString(), .role = ir::Role::value, .space = ir::Space::constant};
  if (type->isImageType()) {
    const std::string spelled = type.getAsString();
    object.role = ir::Role::image;
    object.space = ir::Space::global;
    object.image = {static_cast<std::uint8_t>(spelled[spelled.find("image") + 5] - '0'),
                    spelled.find("array") != std::string::npos};
    object.layout = LayoutReader(context).read(context.getExtVectorType(context.FloatTy, 4));
  } else if (type->isPointerType()) {
    const clang::LangAS space = type->getPointeeType().getAddressSpace();
    object.role = space == clang::LangAS::opencl_local ? ir::Role::local_buffer : ir::Role::buffer;
    if (space == clang::LangAS::opencl_local) object.space = ir::Space::local;
    if (space == clang::LangAS::opencl_global) object.space = ir::Space::global;
    object.layout = LayoutReader(context).read(type->getPointeeType());
  } else {
    if (type->isSamplerT()) object.role = ir::Role::sampler;
    if (type->isRecordType()) object.space = ir::Space::private_memory;  // each work-item may change its copy
    object.layout = LayoutReader(context).read(type->isSamplerT() ? context.UnsignedIntTy : type);
    object.size = object.layout.size;
  }
  return object;
}

// Several nodes can share one debug location. The one that most likely made the instruction wins.
int claim_of(const clang::Stmt& node) {
  if (llvm::isa<clang::BinaryOperator, clang::UnaryOperator, clang::CallExpr>(node)) return 3;
  if (llvm::isa<clang::CastExpr>(node)) return 2;
  return llvm::isa<clang::Expr>(node) ? 1 : 0;
}

class AstReader : public clang::ASTConsumer {
 public:
  explicit AstReader(SourceFacts& facts) : facts_(facts) {}

  void Initialize(clang::ASTContext& context) override { context_ = &context; }

  bool HandleTopLevelDecl(clang::DeclGroupRef group) override {
    for (clang::Decl* declaration : group) {
      auto* function = llvm::dyn_cast<clang::FunctionDecl>(declaration);
      if (function == nullptr || !function->doesThisDeclarationHaveABody() || function->isInvalidDecl())
        continue;
      read_spans(*function->getBody());
      if (function->hasAttr<KernelAttr>()) read_kernel(*function);
      previous_end_ = span_at(function->getEndLoc(), function->getEndLoc());
    }
    return true;
  }

 private:
#if CLANG_VERSION_MAJOR >= 22
  using KernelAttr = clang::DeviceKernelAttr;
  std::uint64_t value_of(const clang::Expr* size) const {
    return size->EvaluateKnownConstInt(*context_).getZExtValue();
  }
#else
  using KernelAttr = clang::OpenCLKernelAttr;
  static std::uint64_t value_of(unsigned size) { return size; }
#endif

  void read_kernel(const clang::FunctionDecl& function) {
    KernelFacts kernel{.name = function.getNameAsString(),
                       .symbol = clang::ASTNameGenerator(*context_).getName(&function),
                       .span = span_at(function.getLocation(), function.getLocation())};
    for (const clang::ParmVarDecl* parameter : function.parameters())
      kernel.arguments.push_back(read_argument(*context_, *parameter));
    if (const auto* size = function.getAttr<clang::ReqdWorkGroupSizeAttr>())
      kernel.required_local_size =
          ir::Extent{value_of(size->getXDim()), value_of(size->getYDim()), value_of(size->getZDim())};
    if (const auto* width = function.getAttr<clang::OpenCLIntelReqdSubGroupSizeAttr>())
      kernel.required_sub_group_size = width->getSubGroupSize();
    claim_annotations(kernel, span_at(function.getEndLoc(), function.getEndLoc()).line);
    facts_.kernels.push_back(std::move(kernel));
  }

  // A kernel's annotations stand inside it, or between it and the function before.
  void claim_annotations(KernelFacts& kernel, unsigned last_line) {
    const ir::SourceFile& file = *kernel.span.file;
    const ir::Span previous = previous_end_.file == kernel.span.file ? previous_end_ : ir::Span{};
    const auto is_own = [&](const Annotation& annotation) {
      return llvm::sys::path::remove_leading_dotslash(annotation.file) ==
                 llvm::sys::path::remove_leading_dotslash(file.path) &&
             annotation.line > previous.line && annotation.line <= last_line && annotation.fault.empty();
    };
    if (std::ranges::none_of(facts_.loose_annotations, is_own)) return;
    const unsigned start = std::min(previous.point, kernel.span.point);
    for (const HiddenKernel& hidden :
         kernels_hidden_in(std::string_view(file.text).substr(start, kernel.span.point - start)))
      for (Annotation& annotation : facts_.loose_annotations)
        if (hidden.name != kernel.name && is_own(annotation) && annotation.begin < start + hidden.end)
          annotation.fault = fmt::format(
              "this annotation stands with '{}', which is not compiled here; take it out with that kernel, "
              "or "
              "move it to '{}'",
              hidden.name, kernel.name);
    std::ranges::copy_if(facts_.loose_annotations, std::back_inserter(kernel.annotations), is_own);
    std::erase_if(facts_.loose_annotations, is_own);
  }

  void read_spans(clang::Stmt& body) {
    const clang::SourceManager& sources = context_->getSourceManager();
    for (std::vector<clang::Stmt*> work{&body}; !work.empty();) {
      clang::Stmt* node = work.back();
      work.pop_back();
      for (clang::Stmt* child : node->children())
        if (child != nullptr) work.push_back(child);
      // Debug locations put all of a macro at its name. An operator in a macro's argument gets its own place
      // back.
      if (auto* binary = llvm::dyn_cast<clang::BinaryOperator>(node))
        binary->setOperatorLoc(sources.getFileLoc(binary->getOperatorLoc()));
      const auto* expression = llvm::dyn_cast<clang::Expr>(node);
      const clang::SourceLocation point =
          expression != nullptr ? expression->getExprLoc() : node->getBeginLoc();
      claim(point, expression != nullptr ? node->getSourceRange() : point, claim_of(*node));
      if (const auto* declarations = llvm::dyn_cast<clang::DeclStmt>(node))
        for (const clang::Decl* declaration : declarations->decls())
          claim(declaration->getLocation(), declaration->getLocation(), 0);
    }
  }

  void claim(clang::SourceLocation point, clang::SourceRange range, int strength) {
    const clang::PresumedLoc presumed = context_->getSourceManager().getPresumedLoc(point);
    if (presumed.isInvalid()) return;
    const DebugPlace place{llvm::sys::path::remove_leading_dotslash(presumed.getFilename()),
                           presumed.getLine(), presumed.getColumn()};
    int& held = claims_.try_emplace(place, -1).first->second;
    if (held >= strength) return;
    held = strength;
    facts_.spans[place] = span_at(point, range);
  }

  ir::Span span_at(clang::SourceLocation point, clang::SourceRange range) {
    const clang::SourceManager& sources = context_->getSourceManager();
    const auto [file, offset] = sources.getDecomposedExpansionLoc(point);
    std::shared_ptr<const ir::SourceFile>& source = files_[file];
    if (!source) {
      const llvm::StringRef name = sources.getBufferName(sources.getLocForStartOfFile(file));
      const llvm::StringRef path =
          file == sources.getMainFileID() ? name : llvm::sys::path::remove_leading_dotslash(name);
      source =
          std::make_shared<ir::SourceFile>(ir::SourceFile{path.str(), sources.getBufferData(file).str()});
    }
    ir::Span span{
        source, sources.getLineNumber(file, offset), sources.getColumnNumber(file, offset), offset, offset,
        offset};
    const clang::LangOptions& language = context_->getLangOpts();
    auto text =
        clang::Lexer::makeFileCharRange(clang::CharSourceRange::getTokenRange(range), sources, language);
    if (text.isInvalid())
      text = clang::Lexer::makeFileCharRange(sources.getExpansionRange(range), sources, language);
    if (text.isValid() && sources.getFileID(text.getBegin()) == file) {
      span.begin = std::min(offset, sources.getFileOffset(text.getBegin()));
      span.end = std::max(offset, sources.getFileOffset(text.getEnd()));
    }
    return span;
  }

  SourceFacts& facts_;
  clang::ASTContext* context_ = nullptr;
  ir::Span previous_end_;
  std::map<DebugPlace, int> claims_;
  std::map<clang::FileID, std::shared_ptr<const ir::SourceFile>> files_;
};

}  // namespace

std::unique_ptr<clang::ASTConsumer> make_ast_reader(SourceFacts& facts) {
  return std::make_unique<AstReader>(facts);
}

}  // namespace cldrift::frontend
