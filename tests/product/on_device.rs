//! on_device
