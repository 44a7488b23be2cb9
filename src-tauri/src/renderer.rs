//! WebKitGTK's DMA-BUF renderer draws a blank window on NVIDIA's driver, so it is turned off there.

use std::path::Path;

const DISABLE_DMABUF: &str = "WEBKIT_DISABLE_DMABUF_RENDERER";
/// Whoever sets one of these has chosen a renderer.
const USER_CHOICES: [&str; 3] = [DISABLE_DMABUF, "WEBKIT_DISABLE_COMPOSITING_MODE", "WEBKIT_DMABUF_RENDERER_FORCE_SHM"];

/// # Safety
/// It changes the environment, so no other thread may be running.
pub unsafe fn choose() {
    let has_nvidia_driver = Path::new("/sys/module/nvidia").exists();
    if needs_fallback(has_nvidia_driver, |name| std::env::var_os(name).is_some()) {
        unsafe { std::env::set_var(DISABLE_DMABUF, "1") };
    }
}

fn needs_fallback(has_nvidia_driver: bool, is_set: impl Fn(&str) -> bool) -> bool {
    has_nvidia_driver && !USER_CHOICES.into_iter().any(is_set)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn falls_back_on_nvidia_unless_the_user_chose() {
        assert!(needs_fallback(true, |_| false));
        assert!(!needs_fallback(false, |_| false));
        for choice in USER_CHOICES {
            assert!(!needs_fallback(true, |name| name == choice));
        }
    }
}
