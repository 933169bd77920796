//! A model beside JPEG and WebP.
