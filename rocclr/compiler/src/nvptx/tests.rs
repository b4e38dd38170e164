//! The PTX for small programs. What it does on a GPU is the contract suite's to check.

use super::{SPACES, lower, machine};
use crate::llvm::{self, Module};
use crate::portable::{self, Part};
use rocclr_format::facts::Facts;
use rocclr_format::kernel::Sharing;
use rocclr_format::nvptx::Header;
use rocclr_format::target::{Unit, Variant};

/// Lowers portable IR that needs no builtins.
fn try_lower(ir: &str, unit: Unit) -> Result<String, String> {
    let lowered = llvm::with_context(|| {
        let machine = machine(90, 12040)?;
        let text = format!("target datalayout = \"e-i64:64\"\ntarget triple = \"spir64\"\n{ir}");
        let module = Module::from_text(text.as_bytes())?;
        let (kernels, variables) = portable::interface(&module, |_| true)?;
        let module = portable::retarget(&module, &machine, SPACES)?;
        lower(
            Part {
                module,
                unit,
                kernels,
                variables,
            },
            &machine,
        )
    });
    lowered
        .map(|ptx| String::from_utf8(ptx).unwrap())
        .map_err(|error| format!("{error:#}"))
}

#[track_caller]
fn assert_holds(ptx: &str, present: &[&str], absent: &[&str]) {
    let ptx = ptx.replace(" \t", " ");
    for text in present {
        assert!(ptx.contains(text), "no {text:?} in\n{ptx}");
    }
    for text in absent {
        assert!(!ptx.contains(text), "{text:?} in\n{ptx}");
    }
}

#[track_caller]
fn check(ir: &str, present: &[&str], absent: &[&str]) {
    assert_holds(&try_lower(ir, Unit::Shared).unwrap(), present, absent);
}

/// A kernel with a global pointer `%p`, a constant one `%c`, a local one `%l` and an index `%i`.
fn kernel(body: &str) -> String {
    let params = "ptr addrspace(1) %p, ptr addrspace(2) %c, ptr addrspace(3) %l, i32 %i";
    format!("define spir_kernel void @k({params}) {{\n{body}\nret void\n}}\n")
}

#[test]
fn atomics_are_as_strong_as_asked_and_no_stronger() {
    let (global, local) = ("ptr addrspace(1) %p", "ptr addrspace(3) %l");
    for (update, ptx) in [
        (
            format!(r#"fadd {global}, float 1.0 syncscope("agent") monotonic"#),
            "atom.global.add.f32",
        ),
        (
            format!(r#"fsub {global}, double 1.0 syncscope("device") monotonic"#),
            "atom.global.add.f64",
        ),
        (
            format!("add {local}, i32 %i monotonic"),
            "atom.shared.add.u32",
        ),
        (
            format!("umax {global}, i32 %i monotonic"),
            "atom.relaxed.sys.global.max.u32",
        ),
        (
            format!(r#"sub {global}, i64 2 syncscope("device") acq_rel"#),
            "atom.acq_rel.gpu.global.add.u64",
        ),
        (
            format!(r#"or {local}, i32 %i syncscope("workgroup") release"#),
            "atom.release.cta.shared.or.b32",
        ),
    ] {
        check(
            &kernel(&format!("atomicrmw {update}")),
            &[ptx],
            &["fence", "cas"],
        );
    }
    let strongest = kernel(&format!("atomicrmw add {global}, i32 %i seq_cst"));
    check(&strongest, &["fence.sc.sys;\n\tatom.acquire.sys"], &[]);
    let looped = kernel(&format!(
        r#"atomicrmw fmax {global}, float 1.0 syncscope("agent") acquire"#
    ));
    check(&looped, &["atom.acquire.gpu.global.cas"], &[]);
    check(
        &kernel(r#"fence syncscope("wavefront") seq_cst"#),
        &["fence.sc.cta"],
        &[],
    );
}

#[test]
fn only_memory_that_cannot_change_is_read_through_the_read_only_cache() {
    let copy = |from| {
        kernel(&format!(
            "%v = load i32, {from}\nstore i32 %v, ptr addrspace(3) %l"
        ))
    };
    check(&copy("ptr addrspace(2) %c"), &["ld.global.nc"], &[]);
    check(&copy("ptr addrspace(1) %p"), &["ld.global"], &[".nc"]);
    check(
        &copy("ptr addrspace(1) %p").replacen("%p", "noalias %p", 1),
        &["ld.global.nc"],
        &[],
    );
}

#[test]
fn a_table_is_in_constant_memory_only_if_all_threads_index_it_alike() {
    let lookup = |index| {
        let body = format!(
            "%id = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
            %at = getelementptr i32, ptr addrspace(1) @table, i32 {index}
            %v = load i32, ptr addrspace(1) %at
            store i32 %v, ptr addrspace(1) %p"
        );
        kernel(&body)
            + "@table = addrspace(1) externally_initialized constant [8 x i32] zeroinitializer"
    };
    check(
        &lookup("%i"),
        &[".visible .const .align 4 .b8 table", "ld.const"],
        &[],
    );
    check(&lookup("3"), &["ld.const"], &[]);
    check(
        &lookup("%id"),
        &[".visible .global .align 4 .b8 table", "ld.global.nc"],
        &[],
    );
}

#[test]
fn a_struct_by_reference_is_read_from_the_parameters_and_points_to_global_memory() {
    let ir = "%S = type { ptr addrspace(4), [5 x i32] }
    define spir_kernel void @k(ptr addrspace(2) byref(%S) align 8 %given, i32 %i) {
        %s = alloca %S, align 8
        call void @llvm.memcpy.p0.p2.i64(ptr align 8 %s, ptr addrspace(2) align 8 %given, i64 32, i1 false)
        %at = getelementptr %S, ptr %s, i32 0, i32 1, i32 %i
        %v = load i32, ptr %at
        %p = load ptr addrspace(4), ptr %s
        store i32 0, ptr %at
        store i32 %v, ptr addrspace(4) %p
        ret void
    }";
    check(
        ir,
        &[".param .align 8 .b8 k_param_0[32]", "st.global"],
        &[".local", "ld.global"],
    );
}

#[test]
fn a_hip_kernels_pointer_stays_global() {
    let body = "%slot = alloca ptr addrspace(4)
        %place = addrspacecast ptr %slot to ptr addrspace(4)
        store ptr addrspace(1) %p, ptr addrspace(4) %place
        %generic = load ptr addrspace(4), ptr addrspace(4) %place
        store i32 %i, ptr addrspace(4) %generic";
    check(&kernel(body), &["st.global"], &[]);
}

#[test]
fn hidden_arguments_reach_called_functions_through_shared_memory() {
    let program = |attribute| {
        kernel("%v = call i64 @offset()\nstore i64 %v, ptr addrspace(1) %p")
            + &format!(
                "define internal i64 @offset() {attribute} {{ %v = call i64 @__clr_global_offset_y()\nret i64 %v }}\n"
            )
            + "declare i64 @__clr_global_offset_y() memory(none)"
    };
    check(&program(""), &["[k_param_4+8]"], &[".shared"]);
    check(
        &program("noinline"),
        &["st.shared", "ld.shared.b64 %rd1, [$$hidden+8]"],
        &[],
    );
    let variant = Variant {
        group: Some([64, 8, 1]),
        ..Variant::default()
    };
    let specialised = try_lower(
        &program(""),
        Unit::Kernel {
            facts: None,
            name: "k".into(),
            variant,
        },
    );
    assert_holds(
        &specialised.unwrap(),
        &[".reqntid 64, 8, 1"],
        &["[k_param_4"],
    );
}

#[test]
fn a_call_through_a_pointer_reaches_no_local_variable_of_another_kernel() {
    let store = |name| format!("store volatile i32 1, ptr addrspace(3) @{name}");
    let variable = |name| format!("@{name} = internal addrspace(3) global [40000 x i8] undef\n");
    let call = "\n%f = load ptr, ptr addrspace(1) %p\ncall spir_func void %f()";
    let other = kernel(&store("b")).replace("@k", "@other");
    let program = kernel(&(store("a") + call)) + &other + &variable("a") + &variable("b");
    let ptx = try_lower(&program, Unit::Shared).unwrap();
    assert_eq!(Header::read(ptx.as_bytes()).reserved_local_size, 0);
}

#[test]
fn an_address_that_is_never_read_is_no_function_pointer() {
    for (rest, shares) in [("", false), ("%g = load ptr, ptr %v", true)] {
        let program = kernel(&format!("%v = alloca ptr\nstore ptr @f, ptr %v\n{rest}"))
            + "define spir_func void @f() {\nret void\n}";
        let sharing = llvm::with_context(|| {
            let (kernels, _) =
                portable::interface(&Module::from_text(program.as_bytes())?, |_| true)?;
            anyhow::Ok(kernels[0].sharing)
        });
        assert_eq!(sharing.unwrap() == Sharing::Code, shares);
    }
}

#[test]
fn large_local_variables_move_to_dynamic_shared_memory() {
    let program = |size| {
        kernel(
            "store volatile i32 1, ptr addrspace(3) @own\nstore volatile i32 2, ptr addrspace(3) @extern",
        ) + &format!("@own = internal addrspace(3) global [{size} x i8] undef, align 4\n")
            + "@extern = external addrspace(3) global [0 x i32]"
    };
    let [small, large] =
        [1000, 60_000].map(|size| try_lower(&program(size), Unit::Shared).unwrap());
    assert_eq!(Header::read(small.as_bytes()).reserved_local_size, 0);
    assert_holds(&small, &["$own[1000]"], &[]);
    assert_eq!(Header::read(large.as_bytes()).reserved_local_size, 60_032);
    assert_holds(&large, &["[$$shared], 1", "[$$shared+60032], 2"], &["$own"]);
}

#[test]
fn products_fuse_only_where_the_program_allows() {
    let program = |flag| {
        kernel(&format!(
            "%x = load float, ptr addrspace(1) %p
            %square = fmul {flag} float %x, %x
            %sum = fadd {flag} float %square, 1.0
            store float %sum, ptr addrspace(1) %p"
        ))
    };
    check(&program("contract"), &["fma.rn.f32"], &[]);
    check(&program(""), &["mul.rn.f32", "add.rn.f32"], &["fma"]);
}

#[test]
fn what_cannot_run_is_named() {
    for (body, rest, message) in [
        (
            "call void @llvm.amdgcn.s.sleep(i32 1)",
            "",
            "llvm.amdgcn.s.sleep is not supported",
        ),
        (r#"call void asm sideeffect "s_nop 0", ""()"#, "", "s_nop 0"),
        (
            "%long = load volatile x86_fp80, ptr addrspace(1) null",
            "",
            "long double",
        ),
        (
            "call void @__clr_novel()",
            "declare void @__clr_novel()",
            "undefined function __clr_novel",
        ),
        (
            "store i32 1, ptr addrspace(1) @far",
            "@far = external addrspace(1) global i32",
            "undefined variable far",
        ),
    ] {
        let error = try_lower(&(kernel(body) + rest), Unit::Shared).unwrap_err();
        assert!(error.contains(message), "{error}");
    }
}

#[test]
fn lanes_join_after_a_loop_and_vote_at_a_branch() {
    let body = "br label %retry
        retry:
          %pair = cmpxchg ptr addrspace(1) %p, i32 0, i32 %i monotonic monotonic
          %won = extractvalue { i32, i1 } %pair, 1
          br i1 %won, label %after, label %retry
        after:
          %word = load volatile i32, ptr addrspace(3) %l
          %odd = trunc i32 %word to i1
          br i1 %odd, label %some, label %end
        some:
          %mask = call i32 @llvm.nvvm.activemask()
          store i32 %mask, ptr addrspace(1) %p
          br label %end
        end:";
    let ptx = try_lower(&kernel(body), Unit::Shared).unwrap();
    assert_holds(&ptx, &[", -1;"], &["activemask"]);
    assert_eq!(ptx.matches("vote.sync.ballot").count(), 2, "{ptx}");
}

#[test]
fn a_lone_half_keeps_its_initial_value() {
    let variable = "@h = addrspace(1) global half 1.0\n";
    let ir = variable.to_owned() + &kernel("store half 2.0, ptr addrspace(1) @h");
    check(&ir, &[".u16 h = 15360"], &[]);
}

#[test]
fn a_root_or_quotient_is_computed_only_where_it_is_chosen() {
    let is_guarded = |work: &str, choice: &str, name: &str| {
        let body = format!(
            "%x = load float, ptr addrspace(1) %p\n%wanted = fcmp ogt float %x, 2.0\n{work}\n\
             %y = select i1 %wanted, {choice}\nstore float %y, ptr addrspace(1) %p"
        );
        let ptx = try_lower(&kernel(&body), Unit::Shared).unwrap();
        let (before, _) = ptx.split_once(name).expect(&ptx);
        before.contains(" bra ")
    };
    let root = "%r = call float @llvm.sqrt.f32(float %x)\n%w = fadd float %r, %r";
    let quotient = "%w = fdiv float 3.0, %x";
    for choice in ["float %w, float %x", "float %x, float %w"] {
        assert!(is_guarded(root, choice, "sqrt.rn"));
        assert!(is_guarded(quotient, choice, "div.rn"));
    }
    let both = format!("{quotient}\n%v = fmul float %w, %x");
    assert!(!is_guarded(&both, "float %v, float %w", "div.rn"));
    assert!(!is_guarded(
        "%w = fmul float %x, %x",
        "float %w, float %x",
        "mul."
    ));
}

#[test]
fn only_an_exact_logarithm_is_worked_out_in_advance() {
    let logarithm = |x: &str| {
        let call = format!("%r = call float @llvm.nvvm.lg2.approx.f(float {x})");
        kernel(&format!("{call}\nstore float %r, ptr addrspace(1) %p"))
    };
    check(&logarithm("16.0"), &[&4f32.to_bits().to_string()], &["lg2"]);
    for inexact in ["3.0", "0.0", "-16.0", "0x7FF0000000000000"] {
        check(&logarithm(inexact), &["lg2.approx"], &[]);
    }
}

#[test]
fn an_aligned_argument_is_written_in_vectors_through_a_generic_pointer() {
    let store = |n| {
        format!(
            "%a{n} = getelementptr i32, ptr addrspace(4) %g, i64 {n}\nstore i32 %i, ptr addrspace(4) %a{n}\n"
        )
    };
    let cast = "%g = addrspacecast ptr addrspace(1) %p to ptr addrspace(4)\n".to_owned();
    let ir = kernel(&(cast + &(0..4).map(store).collect::<String>()));
    for (aligned, wanted) in [(1, "st.global.v4"), (0, "st.global.b32")] {
        let mut facts = Facts::default();
        facts.pointers.aligned = aligned;
        let unit = Unit::Kernel {
            facts: Some(facts),
            name: "k".into(),
            variant: Variant::default(),
        };
        assert_holds(&try_lower(&ir, unit).unwrap(), &[wanted], &[]);
    }
}
