function yes = isStringScalar(value)
  yes = isa(value, 'string') && isscalar(value);
end
