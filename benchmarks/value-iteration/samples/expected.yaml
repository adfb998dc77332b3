no-discount: {fails: values, bug: no-discount}
