function failure = MException(identifier, varargin)
  % Octave catches errors as structs of this form.
  failure = struct('message', sprintf(varargin{:}), 'identifier', identifier);
end
