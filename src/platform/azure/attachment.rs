//! Finds the NSG and the route table of a subnet. The exports can say which they are in three
//! places: in the subnet, in the NSG or the route table, and in a Terraform association.

use std::sync::Arc;

use super::exports::id::Reference;
use super::exports::resource::{ArmResource, ResourceList, find_by_id};
use super::exports::vnet::{RouteTableOrNsg, SubnetAttachments};
use super::{AzureResources, ResourceId};

/// What is known about a subnet's NSG, or about its route table.
#[derive(Debug, Clone)]
pub enum Attachment<T> {
    /// No export says whether the subnet has one.
    Unknown,
    /// The subnet has none.
    Absent,
    /// The subnet has one, but its contents are not known.
    NotSupplied(WhyNotSupplied),
    Present(T),
}

#[derive(Debug, Clone)]
pub enum WhyNotSupplied {
    /// The resource with this name is in no export.
    NotExported(String),
    /// Which resource it is, is known only at deployment.
    UnresolvedReference,
    /// The resource with this name is in an export, but its entries could not be read.
    UnreadableEntries(String),
}

impl<T> Attachment<T> {
    pub fn present(&self) -> Option<&T> {
        match self {
            Self::Present(value) => Some(value),
            _ => None,
        }
    }

    pub fn is_unknown(&self) -> bool {
        matches!(self, Self::Unknown)
    }

    /// Whether there is one, or may be one, whose contents are not known.
    pub fn is_unknown_or_not_supplied(&self) -> bool {
        matches!(self, Self::Unknown | Self::NotSupplied(_))
    }
}

pub struct FoundAttachment {
    pub attachment: Attachment<Arc<ArmResource<RouteTableOrNsg>>>,
    /// No export says that it is attached, but it is the only one that was supplied.
    pub is_guessed: bool,
}

#[derive(Clone, Copy)]
pub enum AttachmentKind {
    Nsg,
    RouteTable,
}

impl AttachmentKind {
    /// `subnet_id` is `None` if the subnet's name is not known.
    pub fn find(
        self,
        resources: &AzureResources,
        subnet_id: Option<&ResourceId>,
    ) -> FoundAttachment {
        let attachment = self.stated_in_exports(resources, subnet_id);
        if attachment.is_unknown()
            && resources.merged.subnets.is_empty()
            && let [only] = self.candidates(resources).as_slice()
            && only.subnets.is_empty()
        {
            return FoundAttachment {
                attachment: Attachment::Present(Arc::clone(only)),
                is_guessed: true,
            };
        }
        FoundAttachment {
            attachment,
            is_guessed: false,
        }
    }

    fn stated_in_exports(
        self,
        resources: &AzureResources,
        subnet_id: Option<&ResourceId>,
    ) -> Attachment<Arc<ArmResource<RouteTableOrNsg>>> {
        let candidates = self.candidates(resources);
        let reference = self.reference(resources, subnet_id);
        if let Reference::To(id) = reference {
            return match find_by_id(candidates, id) {
                Some(resource) => Attachment::Present(Arc::clone(resource)),
                None => Attachment::NotSupplied(WhyNotSupplied::NotExported(id.name().to_owned())),
            };
        }
        for candidate in candidates {
            if candidate.subnets.iter().any(|id| is_subnet(id, subnet_id)) {
                return Attachment::Present(Arc::clone(candidate));
            }
        }

        if *reference == Reference::Unknown {
            Attachment::NotSupplied(WhyNotSupplied::UnresolvedReference)
        } else if subnet_id.is_some_and(|id| resources.subnet(id).is_some()) {
            Attachment::Absent
        } else {
            Attachment::Unknown
        }
    }

    /// What a Terraform association attaches to the subnet, or else what the subnet itself names.
    fn reference<'r>(
        self,
        resources: &'r AzureResources,
        subnet_id: Option<&ResourceId>,
    ) -> &'r Reference {
        let mut may_have_association = false;
        for association in resources
            .exports
            .iter()
            .flat_map(|export| &export.associations)
        {
            let reference = self.reference_in(&association.attachments);
            if !reference.is_set() {
                continue;
            }
            match &association.subnet {
                Reference::To(id) if is_subnet(id, subnet_id) => return reference,
                Reference::Unknown => may_have_association = true,
                _ => {}
            }
        }

        if let Some(subnet) = subnet_id.and_then(|id| resources.subnet(id)) {
            let reference = self.reference_in(&subnet.attachments);
            if reference.is_set() {
                return reference;
            }
        }
        if may_have_association {
            &Reference::Unknown
        } else {
            &Reference::Unset
        }
    }

    fn candidates(self, resources: &AzureResources) -> &ResourceList<RouteTableOrNsg> {
        match self {
            Self::Nsg => &resources.merged.nsgs,
            Self::RouteTable => &resources.merged.route_tables,
        }
    }

    fn reference_in(self, attachments: &SubnetAttachments) -> &Reference {
        match self {
            Self::Nsg => &attachments.nsg,
            Self::RouteTable => &attachments.route_table,
        }
    }
}

/// An `id` that names no VNet is compared by the subnet's name alone.
fn is_subnet(id: &ResourceId, subnet_id: Option<&ResourceId>) -> bool {
    let Some(subnet_id) = subnet_id else {
        return false;
    };
    id.may_be(subnet_id) || id.may_be(&ResourceId::parse(subnet_id.name()))
}
