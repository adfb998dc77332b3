function options = bm_options(options, pairs, classes)
  % The name-value options of an `arguments` block, each converted to the class that it declares.
  for k = 1:2:numel(pairs)
    options.(char(pairs{k})) = pairs{k + 1};
  end
  for [convert, name] = classes
    if isfield(options, name)
      options.(name) = feval(convert, options.(name));
    end
  end
end
